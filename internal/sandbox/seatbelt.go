package sandbox

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Opening a file, an Apple event, a launchd job and a preference would each have another program
// act outside the sandbox. A sandbox cannot start ps, which is setuid, and agents need it to end their commands.
const seatbeltHead = `(version 1)
(allow default)
(deny signal)
(allow signal (target same-sandbox))
(deny lsopen appleevent-send job-creation user-preference-write)
(allow process-exec (with no-sandbox) (literal "/bin/ps"))
(deny file-write*)
(allow file-write* (regex #"^/dev/(ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
`

// seatbelt writes the policy as a profile for macOS's sandbox-exec. There the
// last rule that matches decides, so a folder comes before what it holds.
func (p Policy) seatbelt() string {
	var b strings.Builder
	b.WriteString(seatbeltHead)
	writeSeatbelt(&b, "/", p.tree(), readable)
	for _, prefix := range p.unreadablePrefixes {
		writeRule(&b, "deny file-read-data file-write*", "prefix", prefix)
	}
	writeSockets(&b, "/", p.sockets().tree(), readable)
	return b.String()
}

func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}

func writeRule(b *strings.Builder, action, filter, path string) {
	fmt.Fprintf(b, "(%s (%s %s))\n", action, filter, quote(path))
}

// writeSockets says which sockets are closed. To Seatbelt, connecting to one is a use of the network and not of its file.
func writeSockets(b *strings.Builder, path string, n *node, parent access) {
	own := n.or(parent)
	if own != parent {
		action := map[access]string{readable: "allow", denied: "deny"}[own]
		fmt.Fprintf(b, "(%s network-outbound (remote unix-socket (subpath %s)))\n", action, quote(path))
	}
	for _, name := range n.sortedNames() {
		writeSockets(b, filepath.Join(path, name), n.children[name], own)
	}
}

func writeSeatbelt(b *strings.Builder, path string, n *node, parent access) {
	rule := func(action, filter string) { writeRule(b, action, filter, path) }
	own := n.or(parent)
	switch own {
	case parent:
	case denied:
		rule("deny file-read-data file-write*", "subpath")
	case writable:
		rule("allow file-read-data file-write*", "subpath")
	default:
		rule("allow file-read-data", "subpath")
		rule("deny file-write*", "subpath")
	}
	if own == denied && len(n.children) > 0 {
		// getcwd and module loaders list the folders above a workspace.
		rule("allow file-read-data", "literal")
	}
	if own == writable && n.narrows(writable) {
		// Rules go by name, so renaming this folder would free what it holds.
		rule("deny file-write-unlink", "literal")
	}
	for _, name := range n.sortedNames() {
		writeSeatbelt(b, filepath.Join(path, name), n.children[name], own)
	}
}
