package project

import (
	"context"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// Combination asks for a commit to be brought up to date with its base.
type Combination struct {
	Commit string
	// OldBase is the commit of the base that Commit holds, and Base the new tip.
	// Just what changed between the two is taken in, so work that was amended
	// or dropped from the base does not come back.
	OldBase, Base string
	// Dirty is the commit, if any, in which Commit took in uncommitted changes.
	Dirty string
	// Hidden holds the patterns of the files that the agent cannot see.
	Hidden []string
	// BaseWins takes the base's version of each file in conflict.
	BaseWins bool
}

// Combined is a merge commit whose first parent is the commit that was given.
type Combined struct {
	Commit, Tree string
	// Conflicts lists the files left in conflict that the agent can mend, and
	// HiddenConflicts those that only the person can.
	Conflicts, HiddenConflicts []string
}

// Combine merges a moved base into a commit, without any checkout. Conflicts
// are committed with their markers.
func (p Project) Combine(ctx context.Context, c Combination) (Combined, error) {
	r := p.Repo()
	if c.Base == c.OldBase {
		tree, err := r.Tree(ctx, c.Commit)
		return Combined{Commit: c.Commit, Tree: tree}, err
	}
	shared, err := p.shared(ctx, c)
	if err != nil {
		return Combined{}, err
	}
	m, err := p.mergeTrees(ctx, shared, c.Commit, c.Base)
	if err != nil {
		return Combined{}, err
	}
	result := Combined{Tree: m.tree}
	if c.BaseWins {
		result.Tree, err = r.EditTree(ctx, m.tree, m.theirs)
	} else {
		result.HiddenConflicts, err = git.Match(ctx, c.Hidden, m.conflicts)
		result.Conflicts = slices.DeleteFunc(m.conflicts, func(path string) bool {
			_, hidden := slices.BinarySearch(result.HiddenConflicts, path)
			return hidden
		})
	}
	if err != nil {
		return Combined{}, err
	}
	result.Commit, err = r.CommitTree(ctx, result.Tree, "chore: combine with the base branch", c.Commit, c.Base)
	return result, err
}

// shared returns what both sides come from: the old base, with those of the
// uncommitted files that the person has since committed as they were. Without
// them, work that built on such a file would conflict with it.
func (p Project) shared(ctx context.Context, c Combination) (string, error) {
	if c.Dirty == "" {
		return c.OldBase, nil
	}
	r := p.Repo()
	taken, err := r.Changes(ctx, c.Dirty+"^", c.Dirty)
	if err != nil {
		return "", err
	}
	differs, err := pathSet(ctx, r, "diff-tree", "-r", "--name-only", "-z", c.Dirty, c.Base)
	if err != nil {
		return "", err
	}
	var committed []git.Entry
	for _, change := range taken {
		if !differs[change.New.Path] {
			committed = append(committed, change.New)
		}
	}
	tree, err := r.EditTree(ctx, c.OldBase, committed)
	if err != nil {
		return "", err
	}
	return p.commitOn(ctx, c.OldBase, tree, "shared")
}

type merged struct {
	tree      string
	conflicts []string
	// theirs holds the edits to tree that settle every conflict for their side.
	theirs []git.Entry
}

// mergeTrees merges two commits or trees that both come from the commit base.
func (p Project) mergeTrees(ctx context.Context, base, ours, theirs string) (merged, error) {
	r := p.Repo()
	// Git 2.39 cannot be told the merge base, so each side gets it as its only parent.
	ours, err := r.CommitTree(ctx, ours+"^{tree}", "ours", base)
	if err != nil {
		return merged{}, err
	}
	theirs, err = r.CommitTree(ctx, theirs+"^{tree}", "theirs", base)
	if err != nil {
		return merged{}, err
	}
	items, err := r.List(ctx, "-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs)
	if err != nil && (git.ExitCode(err) != 1 || len(items) == 0) {
		return merged{}, err
	}
	m := merged{tree: items[0]}
	for _, item := range items[1:] {
		meta, path, _ := strings.Cut(item, "\t")
		m.conflicts = append(m.conflicts, path)
		m.theirs = append(m.theirs, git.Entry{Path: path})
		if f := strings.Fields(meta); f[2] == "3" {
			// A file that meets a folder is set aside under a name with a suffix.
			m.theirs = append(m.theirs, git.Entry{Mode: f[0], ID: f[1], Path: strings.TrimSuffix(path, "~"+theirs)})
		}
	}
	slices.Sort(m.conflicts)
	m.conflicts = slices.Compact(m.conflicts)
	return m, nil
}

// Our markers are labelled with a commit's id, which tells them from those in
// a manual or a test's data.
const markerLine = `^(<{7,}|>{7,}) [0-9a-f]{40}`

// Unresolved returns those of the paths in which a commit still has the
// conflict markers that Rondo left.
func (p Project) Unresolved(ctx context.Context, commit string, paths []string) ([]string, error) {
	var marked []string
	for batch := range slices.Chunk(paths, 200) {
		args := []string{"--literal-pathspecs", "grep", "-lzE", "--no-color", "--no-recurse-submodules", "-e", markerLine, commit, "--"}
		hits, err := p.Repo().List(ctx, append(args, batch...)...)
		if err != nil && git.ExitCode(err) != 1 {
			return nil, err
		}
		for _, hit := range hits {
			marked = append(marked, strings.TrimPrefix(hit, commit+":"))
		}
	}
	return marked, nil
}
