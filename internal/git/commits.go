package git

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Commit is a commit as it is stored, without any signature.
type Commit struct {
	ID, Tree string
	Parents  []string
	// Author and Committer are whole header values: name, address, time and zone.
	Author, Committer string
	Message           string
}

// maxCommitSize is how much of a commit is read. The rest of a longer message is cut off.
const maxCommitSize = 64 << 10

// ReadCommits returns the commits with these full IDs. The error for one that
// is absent matches ErrMissing.
func (r Repo) ReadCommits(ctx context.Context, ids ...string) ([]Commit, error) {
	objects := make([]Entry, len(ids))
	for i, id := range ids {
		objects[i] = Entry{ID: id + "^{commit}", Path: id}
	}
	var commits []Commit
	err := r.ReadBlobs(ctx, objects, func(object Entry, from io.Reader) error {
		content, err := io.ReadAll(io.LimitReader(from, maxCommitSize))
		commits = append(commits, parseCommit(object.Path, string(content)))
		return err
	})
	return commits, err
}

func parseCommit(id, content string) Commit {
	headers, message, _ := strings.Cut(content, "\n\n")
	c := Commit{ID: id, Message: message}
	for line := range strings.SplitSeq(headers, "\n") {
		key, value, _ := strings.Cut(line, " ")
		switch key {
		case "tree":
			c.Tree = value
		case "parent":
			c.Parents = append(c.Parents, value)
		case "author":
			c.Author = value
		case "committer":
			c.Committer = value
		}
	}
	return c
}

// Missing returns the IDs of the objects that the repository does not hold.
func (r Repo) Missing(ctx context.Context, ids []string) (missing []string, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	out, err := r.Feed(ctx, strings.NewReader(strings.Join(ids, "\n")), "cat-file", "--batch-check=%(objectname)")
	for line := range strings.Lines(string(out)) {
		if id, ok := strings.CutSuffix(line, " missing\n"); ok {
			missing = append(missing, id)
		}
	}
	return missing, err
}

// Draft is a commit that is yet to be written.
type Draft struct {
	// Tree is what Changes are made to. If it is empty, that is the parent's tree.
	Tree    string
	Changes []Entry
	// Author and Committer are as in Commit. They may be empty if only the tree is wanted.
	Author, Committer string
	Message           string
}

// WriteCommits writes a line of commits, the first as a child of parent unless
// that is empty, and moves no ref. The same drafts always give the same commits.
// It uses fast-import, which reads only the folders that change, where an index
// would read the whole tree.
func (r Repo) WriteCommits(ctx context.Context, parent string, drafts ...Draft) ([]Commit, error) {
	const ref, nobody = "refs/rondo/edit", "<> 0 +0000"
	var script strings.Builder
	for i, d := range drafts {
		fmt.Fprintf(&script, "commit %s\nmark :%d\n", ref, i+1)
		fmt.Fprintf(&script, "author %s\ncommitter %s\n", cmp.Or(d.Author, nobody), cmp.Or(d.Committer, nobody))
		fmt.Fprintf(&script, "data %d\n%s\n", len(d.Message), d.Message)
		if i == 0 && parent != "" {
			fmt.Fprintf(&script, "from %s\n", parent)
		}
		writeChanges(&script, d)
		fmt.Fprintf(&script, "\nget-mark :%d\nls :%[1]d \"\"\n", i+1)
	}
	// The closing reset keeps the ref from ever being written.
	fmt.Fprintf(&script, "reset %s\n", ref)
	out, err := r.Feed(ctx, strings.NewReader(script.String()),
		"-c", "core.ignoreCase=false", "fast-import", "--quiet", "--date-format=raw-permissive")
	if err != nil {
		return nil, err
	}
	// Each answer is the commit's ID on one line, and its tree as ls-tree prints it on the next.
	lines := strings.Split(string(out), "\n")
	commits := make([]Commit, len(drafts))
	for i, d := range drafts {
		commits[i] = Commit{ID: lines[2*i], Tree: parseEntry(lines[2*i+1]).ID, Author: d.Author, Committer: d.Committer, Message: d.Message}
		if parent != "" {
			commits[i].Parents = []string{parent}
		}
		parent = commits[i].ID
	}
	return commits, nil
}

// writeChanges puts removals first, since they may make room for an addition.
func writeChanges(script io.Writer, d Draft) {
	if d.Tree != "" {
		fmt.Fprintf(script, "M 040000 %s \"\"\n", d.Tree)
	}
	for _, e := range d.Changes {
		if e.Mode == "" {
			fmt.Fprintf(script, "D %s\n", Quote(e.Path))
		}
	}
	for _, e := range d.Changes {
		if e.Mode != "" {
			fmt.Fprintf(script, "M %s %s %s\n", e.Mode, e.ID, Quote(e.Path))
		}
	}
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
