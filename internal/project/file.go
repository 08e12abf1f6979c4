package project

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

// FileAt returns a commit's entry for a path, which is a removal if it has none, and the first limit bytes of a regular file.
func (p Project) FileAt(ctx context.Context, commit, path string, limit int64) (git.Entry, []byte, error) {
	lines, err := p.Repo().List(ctx, "--literal-pathspecs", "ls-tree", "-z", "--full-tree", commit, "--", path)
	if err != nil || len(lines) == 0 {
		return git.Removal(path), nil, err
	}
	fields := strings.Fields(lines[0])
	e := git.Entry{Mode: fields[0], ID: fields[2], Path: path}
	if !e.Regular() {
		return e, nil, nil
	}
	content, err := p.Repo().ReadBlob(ctx, e, limit)
	return e, content, err
}

// ReadFile returns the first limit bytes of a file of the checkout, and whether it is there. It follows no link that leads outside.
func (p Project) ReadFile(path string, limit int64) (content []byte, exists bool, err error) {
	root, err := os.OpenRoot(p.Dir)
	if err != nil {
		return nil, false, err
	}
	defer root.Close()
	switch info, err := root.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case err != nil:
		return nil, false, err
	case !info.Mode().IsRegular():
		return nil, false, fault.Invalid("", "%s is not a file", path)
	}
	file, err := root.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	content, err = io.ReadAll(io.LimitReader(file, limit))
	return content, true, err
}

// ReplaceFile gives a file of the checkout new content and keeps its mode. A crash leaves the old content or the new.
func (p Project) ReplaceFile(path string, content []byte) error {
	root, err := os.OpenRoot(p.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	info, err := root.Stat(path)
	if err != nil {
		return err
	}
	name := path + ".rondo" + home.Draft
	draft, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(name) }()
	_, err = draft.Write(content)
	if err := cmp.Or(err, draft.Chmod(info.Mode().Perm()), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return root.Rename(name, path)
}
