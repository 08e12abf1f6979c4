package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Change is a path that differs between two trees. A side on which the path
// does not exist has no Mode.
type Change struct {
	Old, New Entry
}

// OfSubmodule reports whether either side is a submodule.
func (c Change) OfSubmodule() bool { return c.Old.Mode == ModeSubmodule || c.New.Mode == ModeSubmodule }

// OldSides returns what each path held before its change.
func OldSides(changes []Change) (entries []Entry) {
	for _, c := range changes {
		entries = append(entries, c.Old)
	}
	return entries
}

// NewSides returns what each path holds after its change.
func NewSides(changes []Change) (entries []Entry) {
	for _, c := range changes {
		entries = append(entries, c.New)
	}
	return entries
}

// rawDiff makes git's diff commands print what parseChanges reads.
var rawDiff = []string{"-r", "-z", "--no-renames", "--ignore-submodules=none"}

// withoutIndex keeps git diff-tree from reading an index that it does not need.
// In a large project that takes longer than the comparison.
func (r Repo) withoutIndex() Repo {
	r.Vars = append(slices.Clone(r.Vars), "GIT_INDEX_FILE=")
	return r
}

// Changes lists what differs between two commits or trees, sorted by path.
func (r Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	items, err := r.withoutIndex().List(ctx, slices.Concat([]string{"diff-tree"}, rawDiff, []string{"--end-of-options", from, to, "--"})...)
	if err != nil {
		return nil, err
	}
	changes, _ := parseChanges(items)
	return changes, nil
}

// Staged lists what differs between a commit or tree and the index, sorted by path.
func (r Repo) Staged(ctx context.Context, from string) ([]Change, error) {
	items, err := r.List(ctx, slices.Concat([]string{"diff-index", "--cached"}, rawDiff, []string{"--end-of-options", from, "--"})...)
	if err != nil {
		return nil, err
	}
	changes, _ := parseChanges(items)
	return changes, nil
}

// ChangesOfEach lists what each commit changes from its first parent, which it must have.
func (r Repo) ChangesOfEach(ctx context.Context, commits []Commit) ([][]Change, error) {
	var pairs strings.Builder
	for _, c := range commits {
		fmt.Fprintln(&pairs, c.ID, c.Parents[0])
	}
	args := append([]string{"diff-tree", "--stdin", "--always"}, rawDiff...)
	out, err := r.withoutIndex().Feed(ctx, strings.NewReader(pairs.String()), args...)
	if err != nil {
		return nil, err
	}
	all := make([][]Change, len(commits))
	items := Split(out)
	for i, c := range commits {
		if len(items) == 0 || items[0] != c.ID {
			return nil, fmt.Errorf("git diff-tree printed nothing for commit %s", c.ID)
		}
		all[i], items = parseChanges(items[1:])
	}
	return all, nil
}

// parseChanges reads pairs of ":MODE MODE ID ID STATUS" and a path, and returns the items after them.
func parseChanges(items []string) (changes []Change, rest []string) {
	side := func(mode, id, path string) Entry {
		if mode == "000000" {
			return Entry{Path: path}
		}
		return Entry{Mode: mode, ID: id, Path: path}
	}
	for ; len(items) > 1 && items[0][0] == ':'; items = items[2:] {
		f := strings.Fields(items[0][1:])
		changes = append(changes, Change{Old: side(f[0], f[2], items[1]), New: side(f[1], f[3], items[1])})
	}
	return changes, items
}

// Tree returns the tree of a commit.
func (r Repo) Tree(ctx context.Context, commit string) (string, error) {
	return r.Run(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
}

// EditTree returns the tree of a commit, or a tree, with the entries put in it.
// An entry with no Mode is taken out.
func (r Repo) EditTree(ctx context.Context, base string, entries []Entry) (string, error) {
	tree, err := r.Tree(ctx, base)
	if err != nil || len(entries) == 0 {
		return tree, err
	}
	made, err := r.WriteCommits(ctx, "", Draft{Tree: tree, Changes: entries})
	if err != nil {
		return "", err
	}
	return made[0].Tree, nil
}

// SetIndex puts entries in the index, and takes out those with no Mode. It touches no file.
func (r Repo) SetIndex(ctx context.Context, entries []Entry) error {
	var removals []string
	var additions strings.Builder
	for _, e := range entries {
		if e.Mode == "" {
			removals = append(removals, e.Path)
		} else {
			fmt.Fprintf(&additions, "%s %s\t%s\x00", e.Mode, e.ID, e.Path)
		}
	}
	err := r.RunOnPaths(ctx, removals, "update-index", "--force-remove")
	if err == nil && additions.Len() > 0 {
		_, err = r.Feed(ctx, strings.NewReader(additions.String()), "update-index", "-z", "--index-info")
	}
	return err
}

// RunOnPaths runs a command that takes -z and --stdin on some paths. With no paths it runs nothing.
func (r Repo) RunOnPaths(ctx context.Context, paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := r.Feed(ctx, strings.NewReader(strings.Join(paths, "\x00")), append(args, "-z", "--stdin")...)
	return err
}

var escapeQuoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Quote puts text in the quotes that git reads in paths and in config files.
func Quote(text string) string { return `"` + escapeQuoted.Replace(text) + `"` }
