package workspace

import (
	"context"
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/git"
)

// View maps between a project's commits and what an agent may see of them.
type View struct {
	src    *source
	root   string
	hidden []string
	// hides remembers git's answer for the paths that change, since asking can take a process.
	hides    map[string]bool
	filtered map[string]twin
}

// twin is a filtered commit, with its tree and that of the commit it stands for.
type twin struct{ commit, tree, fullTree string }

// OpenView returns the view whose history starts at root and lacks the hidden
// files. The caller closes it.
func OpenView(ctx context.Context, project, root string, hidden []string) (*View, error) {
	src, err := openSource(ctx, project)
	if err != nil {
		return nil, err
	}
	return newView(src, root, hidden), nil
}

func newView(src *source, root string, hidden []string) *View {
	return &View{src: src, root: root, hidden: hidden, hides: map[string]bool{}, filtered: map[string]twin{}}
}

// Close ends the view's git processes.
func (v *View) Close() { v.src.close() }

// Filter returns the commit that an agent sees in place of a full one: the same
// on every machine, and the commit itself if nothing is hidden. It is written
// to the project's store, and no ref keeps it.
func (v *View) Filter(ctx context.Context, commit string) (string, error) {
	if len(v.hidden) == 0 {
		return commit, nil
	}
	var ids []string
	var line []git.CommitObject
	parent, known := v.filtered[commit]
	for id := commit; !known; parent, known = v.filtered[id] {
		c, err := v.src.objects.ReadCommit(ctx, id)
		if err != nil {
			return "", err
		}
		ids, line = append(ids, id), append(line, c)
		if id == v.root {
			break
		}
		if len(c.Parents) == 0 {
			return "", fmt.Errorf("commit %s does not descend from the loop's first commit, %s", commit, v.root)
		}
		id = c.Parents[0]
	}
	for i, c := range slices.Backward(line) {
		var err error
		if parent, err = v.filterOnto(ctx, parent, c); err != nil {
			return "", err
		}
		v.filtered[ids[i]] = parent
	}
	return parent.commit, nil
}

// filterOnto filters one commit, given its parent's twin, which is zero for the root.
func (v *View) filterOnto(ctx context.Context, parent twin, c git.CommitObject) (twin, error) {
	changes, err := v.src.objects.Changes(ctx, parent.fullTree, c.Tree)
	if err != nil {
		return twin{}, err
	}
	changes, hidden, err := v.split(ctx, changes)
	if err != nil {
		return twin{}, err
	}
	base := parent.tree
	c.Parents = []string{parent.commit}
	if parent.commit == "" {
		// The root's own message may well describe the hidden files.
		base, changes, c.Parents, c.Message = c.Tree, nil, nil, "Start"
		for _, path := range hidden {
			changes = append(changes, git.Removal(path))
		}
	}
	t := twin{fullTree: c.Tree}
	if t.tree, _, err = v.src.objects.Apply(ctx, base, changes); err != nil {
		return twin{}, err
	}
	c.Tree = t.tree
	t.commit, err = v.src.objects.WriteCommit(c)
	return t, err
}

// Graft turns work that was done on parent's filtered commit into a full child
// of parent. Of that work, which must be in the project's store, only the tree
// counts.
func (v *View) Graft(ctx context.Context, work, parent string, save Save) (Snapshot, error) {
	seen, err := v.Filter(ctx, parent)
	if err != nil {
		return Snapshot{}, err
	}
	var trees [3]string
	for i, commit := range []string{seen, work, parent} {
		if trees[i], err = v.src.treeOf(ctx, commit); err != nil {
			return Snapshot{}, err
		}
	}
	changes, err := v.src.objects.Changes(ctx, trees[0], trees[1])
	if err != nil {
		return Snapshot{}, err
	}
	changes, hidden, err := v.split(ctx, slices.DeleteFunc(changes, func(c git.Entry) bool { return isNotes(c.Path) }))
	if err != nil {
		return Snapshot{}, err
	}
	tree, refused, err := v.src.objects.Apply(ctx, trees[2], changes)
	if err != nil {
		return Snapshot{}, err
	}
	left := dropped{}
	left.add(atHiddenPath, slices.Concat(hidden, refused)...)
	s := Snapshot{Commit: parent, Tree: tree, Dropped: left.list()}
	if tree != trees[2] {
		if s.Commit, err = v.src.commit(tree, parent, save.Subject); err != nil {
			return Snapshot{}, err
		}
	}
	return s, v.src.keep(ctx, save.Ref, s.Commit)
}

// maxRemembered keeps a whole project's paths out of memory.
const maxRemembered = 1000

// split parts entries into the visible ones and the paths of the hidden ones. It reuses entries.
func (v *View) split(ctx context.Context, entries []git.Entry) (visible []git.Entry, hidden []string, err error) {
	if len(v.hidden) == 0 {
		return entries, nil, nil
	}
	unknown := make([]string, 0, len(entries))
	for _, e := range entries {
		if _, ok := v.hides[e.MatchPath()]; !ok {
			unknown = append(unknown, e.MatchPath())
		}
	}
	hits, err := git.Match(ctx, v.hidden, unknown)
	if err != nil {
		return nil, nil, err
	}
	for _, path := range unknown[:min(len(unknown), maxRemembered)] {
		v.hides[path] = false
	}
	for _, path := range hits {
		v.hides[path] = true
	}
	visible = slices.DeleteFunc(entries, func(e git.Entry) bool {
		if v.hides[e.MatchPath()] {
			hidden = append(hidden, e.Path)
		}
		return v.hides[e.MatchPath()]
	})
	return visible, hidden, nil
}
