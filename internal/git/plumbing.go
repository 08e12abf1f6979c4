package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Change is a path that differs between two trees. A side on which the path
// does not exist has no Mode.
type Change struct {
	Old, New Entry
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

// WriteBlob stores content as it is and returns its id.
func (r Repo) WriteBlob(ctx context.Context, content string) (string, error) {
	out, err := r.Feed(ctx, strings.NewReader(content), "hash-object", "-w", "--stdin")
	return strings.TrimSpace(string(out)), err
}

// ReadBlobs streams the content of each entry to visit, which may read as
// little of it as it likes. Submodules have none and are skipped.
func (r Repo) ReadBlobs(ctx context.Context, entries []Entry, visit func(Entry, io.Reader) error) error {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Mode == ModeSubmodule })
	if len(entries) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, e := range entries {
		ids.WriteString(e.ID + "\n")
	}
	cmd := r.Command(ctx, "cat-file", "--buffer", "--batch=%(objectsize)")
	cmd.Stdin = strings.NewReader(ids.String())
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	// Closing the pipe ends git if we stop early. A git that fails shows as a short read.
	defer func() { _, _ = pipe.Close(), cmd.Wait() }()
	out := bufio.NewReader(pipe)
	for _, e := range entries {
		content := &io.LimitedReader{R: out}
		if _, err := fmt.Fscanf(out, "%d\n", &content.N); err != nil {
			return fmt.Errorf("read %s from git: %w", e.Path, errors.Join(context.Cause(ctx), err))
		}
		if err := visit(e, content); err != nil {
			return err
		}
		if _, err := io.CopyN(io.Discard, out, content.N+1); err != nil {
			return fmt.Errorf("read %s from git: %w", e.Path, err)
		}
	}
	return nil
}

// ReadBlob returns at most limit bytes of an entry's content.
func (r Repo) ReadBlob(ctx context.Context, e Entry, limit int64) (content []byte, err error) {
	err = r.ReadBlobs(ctx, []Entry{e}, func(_ Entry, from io.Reader) (err error) {
		content, err = io.ReadAll(io.LimitReader(from, limit))
		return err
	})
	return content, err
}

// Regular reports whether the entry is an ordinary file.
func (e Entry) Regular() bool { return strings.HasPrefix(e.Mode, "100") }
