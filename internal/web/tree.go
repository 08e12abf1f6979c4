package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/spec"
)

// node is a file, or a folder with the totals of all the files under it.
type node struct {
	// pattern matches the node and nothing else.
	pattern               string
	name, path            string
	folder                bool
	files, hidden, locked int
}

// maxNodes bounds one folder's rows. Patterns reach the rest.
const maxNodes = 300

// sealFields are those that decide what is hidden and locked.
const sealFields = "project from folder check setup copy hide lock unlock minimize maximize"

// fileTree shows one folder, as the form in its present state would seal it.
func fileTree(r *request) templ.Component {
	// Other fields are ignored: an error in one would replace the tree, which does not reload when that field is corrected.
	read := strings.Fields(sealFields + " id kind under rows permission")
	maps.DeleteFunc(r.Form, func(name string, _ []string) bool { return !slices.Contains(read, name) })
	q := ops.SealQuery{Dir: r.dir(), Loop: r.text("id"), Spec: r.spec(spec.Defaults(r.kind()))}
	sealed, folder := ask(r, api.Files, q), r.FormValue("under")
	if folder != "" {
		sealed.Warnings = nil
	}
	nodes := children(sealed, folder)
	for i, n := range nodes {
		nodes[i].pattern = seal.PatternIn(q.Spec.Folder, n.path)
		if n.folder {
			nodes[i].pattern += "/"
		}
	}
	return treeLevel(sealed, nodes)
}

func children(s ops.SealedFiles, folder string) []node {
	byName := map[string]*node{}
	tally := func(paths []string, count func(*node)) {
		for _, path := range paths {
			if rest, inside := strings.CutPrefix(path, folder); inside {
				name, _, deeper := strings.Cut(rest, "/")
				if byName[name] == nil {
					byName[name] = &node{name: name, path: path[:len(folder)+len(name)], folder: deeper}
				}
				count(byName[name])
			}
		}
	}
	tally(s.Files, func(n *node) { n.files++ })
	tally(s.Hidden, func(n *node) { n.hidden++ })
	tally(s.Locked, func(n *node) { n.locked++ })

	var nodes []node
	for _, n := range byName {
		if n.folder {
			n.path += "/"
		}
		nodes = append(nodes, *n)
	}
	slices.SortFunc(nodes, func(a, b node) int { return cmp.Or(firstIf(a.folder, b.folder), cmp.Compare(a.name, b.name)) })
	return nodes
}
