package command

import (
	"context"
	"path"
	"strings"

	"github.com/rondo/rondo/internal/git"
)

// maxScript is how much of a file is read.
const maxScript = 4 << 20

// Tree is the files of a commit.
type Tree struct {
	// Entries is sorted by path.
	Entries []git.Entry

	repo    git.Repo
	files   map[string]git.Entry
	folders map[string]bool
}

// ReadTree lists a commit.
func ReadTree(ctx context.Context, repo git.Repo, commit string) (*Tree, error) {
	entries, err := repo.Entries(ctx, commit)
	if err != nil {
		return nil, err
	}
	t := &Tree{Entries: entries, repo: repo, files: make(map[string]git.Entry, len(entries)), folders: map[string]bool{}}
	for _, e := range entries {
		t.files[e.Path] = e
		for dir := path.Dir(e.Path); dir != "." && !t.folders[dir]; dir = path.Dir(dir) {
			t.folders[dir] = true
		}
	}
	return t, nil
}

// HasFile reports whether there is a file, a link or a submodule at a path.
func (t *Tree) HasFile(name string) bool { return t.files[name].ID != "" }

// HasFolder reports whether there is a folder at a path below the top.
func (t *Tree) HasFolder(name string) bool { return t.folders[name] }

// InSubmodule reports whether a path is a submodule or lies in one.
func (t *Tree) InSubmodule(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if t.files[name].Mode == git.ModeSubmodule {
			return true
		}
	}
	return false
}

// Read returns the text of a file with plain line ends, or "" if there is no such file.
func (t *Tree) Read(ctx context.Context, file string) (string, error) {
	if !t.HasFile(file) {
		return "", nil
	}
	content, err := t.repo.ReadBlob(ctx, t.files[file], maxScript)
	return strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n"), err
}
