package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/git"
)

// Uncommitted lists the files of the checkout that are changed, staged or new.
// Ignored files, and edits inside submodules, are not among them. Given paths,
// it looks only at and below those.
func (p Project) Uncommitted(ctx context.Context, within ...string) ([]string, error) {
	return uncommitted(ctx, p.Repo(), within...)
}

func uncommitted(ctx context.Context, r git.Repo, within ...string) ([]string, error) {
	status := []string{"--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=dirty", "--"}
	paths, err := r.List(ctx, append(status, within...)...)
	for i, line := range paths {
		paths[i] = line[len("XY "):]
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// CommitDirty returns a commit on top of HEAD that holds the checkout as it is
// now, or HEAD itself if nothing is uncommitted. No ref keeps the commit yet.
func (p Project) CommitDirty(ctx context.Context) (string, error) {
	head, err := p.resolveHead(ctx)
	if err != nil {
		return "", err
	}
	r, done, err := withOwnIndex(p.Repo())
	if err != nil {
		return "", err
	}
	defer done()
	tree, err := treeOfFiles(ctx, r)
	if err != nil {
		return "", err
	}
	return p.commitOn(ctx, head.Commit, tree, "chore: include uncommitted changes")
}

// commitOn returns a child of parent with this tree, or parent if it has that tree.
func (p Project) commitOn(ctx context.Context, parent, tree, message string) (string, error) {
	if old, err := p.Repo().Tree(ctx, parent); err != nil || old == tree {
		return parent, err
	}
	return p.Repo().CommitTree(ctx, tree, message, parent)
}

// Files lists the paths that a commit tracks.
func (p Project) Files(ctx context.Context, commit string) ([]string, error) {
	entries, err := p.Repo().Entries(ctx, commit)
	return git.Paths(entries), err
}

// withOwnIndex returns the checkout with a throwaway copy of its index.
func withOwnIndex(r git.Repo) (_ git.Repo, done func(), err error) {
	dir, err := os.MkdirTemp("", "rondo-index-")
	if err != nil {
		return r, nil, err
	}
	done = func() { _ = os.RemoveAll(dir) }
	r.Index = filepath.Join(dir, "index")
	if err := copyIndex(filepath.Join(r.GitDir, "index"), r.Index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		done()
		return r, nil, err
	}
	return r, done, nil
}

// copyIndex keeps the file's time, by which git knows which entries to distrust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// treeOfFiles stages every file that is not ignored, and returns the tree.
func treeOfFiles(ctx context.Context, r git.Repo) (string, error) {
	if _, err := r.Run(ctx, "-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "add", "--all"); err != nil {
		return "", err
	}
	return r.Run(ctx, "-c", "core.splitIndex=false", "write-tree")
}
