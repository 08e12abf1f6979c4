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

// Changes lists what differs between two commits or trees, sorted by path.
func (r Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	items, err := r.List(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", "--end-of-options", from, to, "--")
	if err != nil {
		return nil, err
	}
	side := func(mode, id, path string) Entry {
		if mode == "000000" {
			return Entry{Path: path}
		}
		return Entry{Mode: mode, ID: id, Path: path}
	}
	var changes []Change
	for pair := range slices.Chunk(items, 2) {
		f := strings.Fields(pair[0][1:])
		changes = append(changes, Change{Old: side(f[0], f[2], pair[1]), New: side(f[1], f[3], pair[1])})
	}
	return changes, nil
}

// Tree returns the tree of a commit.
func (r Repo) Tree(ctx context.Context, commit string) (string, error) {
	return r.Run(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
}

// EditTree returns the tree of a commit, or a tree, with the entries put in it.
// An entry with no Mode is taken out. Only the folders on the way to an entry
// are read, which is why this is fast-import's job and not an index's.
func (r Repo) EditTree(ctx context.Context, base string, entries []Entry) (string, error) {
	tree, err := r.Tree(ctx, base)
	if err != nil || len(entries) == 0 {
		return tree, err
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var removals, additions strings.Builder
	for _, e := range entries {
		if e.Mode == "" {
			fmt.Fprintf(&removals, "D \"%s\"\n", quote(e.Path))
		} else {
			fmt.Fprintf(&additions, "M %s %s \"%s\"\n", e.Mode, e.ID, quote(e.Path))
		}
	}
	// The closing reset keeps the ref from ever being written.
	script := fmt.Sprintf("commit refs/rondo/edit\nmark :1\ncommitter <> 0 +0000\ndata 0\nM 040000 %s \"\"\n%s%s\nget-mark :1\nreset refs/rondo/edit\n",
		tree, &removals, &additions)
	out, err := r.Feed(ctx, strings.NewReader(script), "-c", "core.ignoreCase=false", "fast-import", "--quiet")
	if err != nil {
		return "", err
	}
	return r.Tree(ctx, strings.TrimSpace(string(out)))
}

// CommitTree makes an unsigned commit and moves no ref. It is in the user's
// name if they have told git one, and otherwise in Rondo's.
func (r Repo) CommitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"-c", "user.useConfigOnly=true", "commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	out, err := r.Feed(ctx, strings.NewReader(message+"\n"), args...)
	if ExitCode(err) > 0 {
		r.Vars = append(slices.Clone(r.Vars), "GIT_AUTHOR_NAME=Rondo", "GIT_AUTHOR_EMAIL=rondo@localhost",
			"GIT_COMMITTER_NAME=Rondo", "GIT_COMMITTER_EMAIL=rondo@localhost")
		out, err = r.Feed(ctx, strings.NewReader(message+"\n"), args...)
	}
	return strings.TrimSpace(string(out)), err
}
