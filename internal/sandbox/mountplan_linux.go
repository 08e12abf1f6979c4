package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Landlock rule covers all beneath a folder, so the rule that opens a private /tmp would also
// open a project that is mounted back into it. There the mounts must carry the policy: what is
// read-only is mounted so, and what is unreadable is not mounted at all.

type mountKind int

const (
	// mountPrivate is a private folder.
	mountPrivate mountKind = iota
	// mountFrame is a read-only folder that holds only what is mounted in it.
	mountFrame
	// These show a file or folder of the machine. A link is made again.
	mountReadable
	mountWritable
	// mountName stands in a frame for what is unreadable, so that it is refused and not missing.
	mountName
)

type mount struct {
	kind mountKind
	path string
	// source is what is mounted. It is empty for a new folder in memory.
	source string
}

// mountPlan lists mounts, each after those above it.
type mountPlan struct {
	private map[string]PrivateFolder
	mounts  []mount
}

func (p Policy) mounts() []mount {
	plan := mountPlan{private: map[string]PrivateFolder{}}
	root := p.tree()
	for _, path := range p.Kept {
		n := root.insert(names(path))
		n.access = max(n.access, readable)
	}
	for _, f := range p.Private {
		// A mount needs a folder to cover, and a new account has no ~/.cache.
		_ = os.Mkdir(f.Path, 0o700)
		if info, err := os.Lstat(f.Path); err == nil && info.IsDir() {
			plan.private[f.Path] = f
			root.insert(names(f.Path))
		}
	}
	plan.find("/", root)
	for _, v := range p.Shown {
		plan.mounts = append(plan.mounts, mount{mountReadable, v.Path, v.Source})
	}
	return plan.mounts
}

// find adds the private folders at or beneath path. Outside them Landlock needs no help.
func (m *mountPlan) find(path string, n *node) {
	if _, ok := m.private[path]; ok {
		m.add(path, n, denied, denied)
		return
	}
	for name, child := range n.children {
		m.find(filepath.Join(path, name), child)
	}
}

// add shows what the tree at n allows, as ruleset.add grants it. Shown is what the mounts above already give.
func (m *mountPlan) add(path string, n *node, parent, shown access) {
	own := n.or(parent)
	whole := n.whole(own)
	folder, isPrivate := m.private[path]
	_, isEntry := m.private[filepath.Dir(path)]
	switch {
	case isPrivate:
		own, whole = denied, denied
		m.mounts = append(m.mounts, mount{mountPrivate, path, folder.Backing})
	case whole != shown:
		m.show(path, whole)
	case isEntry && !m.showsAny(path, n):
		return
	case isEntry:
		m.mounts = append(m.mounts, mount{kind: mountFrame, path: path})
	case whole == denied:
		m.show(path, denied)
	}
	// A backing folder lasts, so nothing is put there that was not asked for.
	if (whole != own || own == denied) && folder.Backing == "" {
		m.showOthers(path, n, own)
	}
	for name, child := range n.children {
		m.add(filepath.Join(path, name), child, own, whole)
	}
}

// showsAny reports whether a command can read anything at or beneath n.
func (m *mountPlan) showsAny(path string, n *node) bool {
	if _, isPrivate := m.private[path]; isPrivate || n.access == readable || n.access == writable {
		return true
	}
	return slices.ContainsFunc(n.sortedNames(), func(name string) bool { return m.showsAny(filepath.Join(path, name), n.children[name]) })
}

// showOthers shows the entries of a folder that the policy does not name. Links and
// sockets have no content, and work in an unreadable folder too.
func (m *mountPlan) showOthers(path string, n *node, a access) {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return
	}
	_, isPrivate := m.private[path]
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		switch {
		case n.children[entry.Name()] != nil:
		case a == denied && entry.Type()&(fs.ModeSymlink|fs.ModeSocket) != 0:
			m.show(filepath.Join(path, entry.Name()), readable)
		case !isPrivate:
			m.show(filepath.Join(path, entry.Name()), a)
		}
	}
}

func (m *mountPlan) show(path string, a access) {
	kind := map[access]mountKind{readable: mountReadable, writable: mountWritable, denied: mountName}[a]
	m.mounts = append(m.mounts, mount{kind, path, path})
}
