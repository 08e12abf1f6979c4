// Package sandbox says which files a command may read and write, and has the
// kernel enforce that: Landlock on Linux, sandbox-exec on macOS. Its callers
// start the command. It knows nothing of git, agents or checks.
package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/text"
)

// Policy lists absolute paths, each with everything beneath it. What no list
// covers can be read and not written. The deepest path decides; where lists
// name the same one, Unreadable beats Writable, which beats Readable. Links are
// followed, and a path need not exist. Names can always be listed.
type Policy struct {
	Writable   []string `json:"writable,omitempty"`
	Unreadable []string `json:"unreadable,omitempty"`
	// Readable paths can be read and not written, though they lie inside an
	// unreadable or a writable one.
	Readable []string `json:"readable,omitempty"`
	// unreadablePrefixes deny every path that starts with one. Only macOS has them.
	unreadablePrefixes []string
	// WriteOnly folders can be written throughout, whatever the other lists say.
	// What can be read in them is left to those. They must be real paths.
	WriteOnly []string `json:"write_only,omitempty"`

	// ClosedSockets refuse a connection, each with every socket beneath it, unless a deeper
	// path is in OpenSockets. Any other socket is open, also in an unreadable folder.
	ClosedSockets []string `json:"closed_sockets,omitempty"`
	OpenSockets   []string `json:"open_sockets,omitempty"`
	// ClosesAbstract closes Linux's sockets that have no path, unless the command made them itself.
	ClosesAbstract bool `json:"closes_abstract,omitempty"`
	// Private folders are replaced where the system allows a mount namespace. Elsewhere the
	// other lists decide alone. Kept holds more paths in them that stay in view, read-only.
	Private []PrivateFolder `json:"private,omitempty"`
	Kept    []string        `json:"kept,omitempty"`
	// Shown folders appear only along with the private ones.
	Shown []View `json:"shown,omitempty"`
}

// CanRead reports whether the policy lets a command read the file at path.
func (p Policy) CanRead(path string) bool { return p.accessTo(path) != denied }

// CanWrite reports whether the policy lets a command write the file at path.
func (p Policy) CanWrite(path string) bool {
	holds := func(dir string) bool { return text.Within(resolver{}.resolve(path), dir) }
	return p.accessTo(path) == writable || slices.ContainsFunc(p.WriteOnly, holds)
}

// sockets returns a policy in which what can be read stands for what can be connected to.
func (p Policy) sockets() Policy { return Policy{Unreadable: p.ClosedSockets, Readable: p.OpenSockets} }

func (p Policy) accessTo(path string) access {
	path = resolver{}.resolve(path)
	if slices.ContainsFunc(p.unreadablePrefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
		return denied
	}
	at, got := p.tree(), readable
	for _, name := range names(path) {
		got = at.or(got)
		at = at.children[name]
		if at == nil {
			return got
		}
	}
	return at.or(got)
}

// access is in order of precedence.
type access int

const (
	inherited access = iota
	readable
	writable
	denied
)

// node is one name in the tree of a policy's real paths.
type node struct {
	access   access
	children map[string]*node
}

func (p Policy) tree() *node {
	links := resolver{}
	root := &node{}
	for a, paths := range map[access][]string{readable: p.Readable, writable: p.Writable, denied: p.Unreadable} {
		for _, path := range paths {
			if path != "" {
				n := root.insert(names(links.resolve(path)))
				n.access = max(n.access, a)
			}
		}
	}
	return root
}

func (n *node) insert(path []string) *node {
	for _, name := range path {
		if n.children == nil {
			n.children = map[string]*node{}
		}
		if n.children[name] == nil {
			n.children[name] = &node{}
		}
		n = n.children[name]
	}
	return n
}

// or returns the node's own access, or else its parent's.
func (n *node) or(parent access) access {
	if n.access == inherited {
		return parent
	}
	return n.access
}

// whole returns the access that is safe for all beneath n, whose own is given.
func (n *node) whole(own access) access {
	if own == writable && n.narrows(writable) {
		own = readable
	}
	if own == readable && n.narrows(readable) {
		own = denied
	}
	return own
}

// narrows reports whether some path beneath n has less access than a.
func (n *node) narrows(a access) bool {
	for _, child := range n.children {
		if own := child.or(a); own != a && own != writable || child.narrows(a) {
			return true
		}
	}
	return false
}

func (n *node) sortedNames() []string { return slices.Sorted(maps.Keys(n.children)) }

func names(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// resolver finds real paths. Unlike filepath.EvalSymlinks it takes paths that
// do not exist yet, and it remembers folders, so that each of thousands of
// hidden files costs one system call.
type resolver map[string]string

func (r resolver) resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if known, ok := r[path]; ok {
		return known
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = r.resolve(parent)
	found := filepath.Join(parent, filepath.Base(path))
	r[path] = found // ends a cycle of links
	if target, err := os.Readlink(found); err == nil {
		// Step by step, since ".." after a link leaves the link's target.
		found = parent
		if filepath.IsAbs(target) {
			found = "/"
		}
		for _, name := range names(target) {
			found = r.resolve(filepath.Join(found, name))
		}
		r[path] = found
	}
	return found
}
