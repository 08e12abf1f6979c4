package workspace

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/git"
)

// Target is what a folder is brought to. Commits are given by their full IDs.
type Target struct {
	Commit string `json:"commit"`
	// Root is the loop's first commit, a first-parent ancestor of Commit; empty
	// means Commit. Its attributes say how files are converted, and with hidden
	// files the agent's history starts there.
	Root string `json:"root"`
	// Hidden holds the patterns of the files that an agent's workspace lacks.
	Hidden []string `json:"hidden,omitempty"`
	// Copy names files to bring in from the project's checkout, relative to its root.
	Copy []string `json:"copy,omitempty"`
}

// record is what a folder must know of itself after a crash.
type record struct {
	// Target's commit is the one that the present step started from.
	Target
	// Held is the commit that the files were last written from or saved to.
	Held string `json:"held"`
	// Moving is set while files are being written: a difference is then ours,
	// and nobody's work.
	Moving bool `json:"moving,omitempty"`
}

// folder is what a Workspace and a Tree have in common.
type folder struct {
	dir     string
	src     *source
	private *private
	inner   inner
	watcher watcher

	record record
	// loaded says that view, tree and files stand for record.Held.
	loaded bool
	view   *View
	tree   string
	files  listing
	// unsettled holds the paths that the last survey found out of order.
	unsettled []string
}

func openFolder(ctx context.Context, project, dir string) (*folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	src, err := openSource(ctx, project)
	if err != nil {
		return nil, err
	}
	f := &folder{dir: dir, src: src}
	if f.private, err = openPrivate(src, dir); err != nil {
		return nil, err
	}
	// Without a record, whatever the folder holds counts as unsaved.
	if content, err := os.ReadFile(f.private.path("record.json")); err == nil && json.Unmarshal(content, &f.record) != nil {
		f.record = record{}
	}
	return f, nil
}

// Dir is the folder that holds the files.
func (f *folder) Dir() string { return f.dir }

// Borrows names the folders elsewhere that git reads when it is run in this
// one, and that a sandbox should therefore leave readable. A workspace with
// hidden files has none.
func (f *folder) Borrows() []string {
	if len(f.record.Hidden) > 0 {
		return nil
	}
	if _, err := os.Stat(f.src.lfsDir()); err != nil {
		return []string{f.src.objectDir}
	}
	return []string{f.src.objectDir, f.src.lfsDir()}
}

// Close ends the git processes and the watcher. The files stay, warm for the
// next time that the folder is opened.
func (f *folder) Close() {
	if f.loaded {
		// Only a cache: without it, files are compared by their content.
		_ = f.private.writeIndex("seen", f.files.index(func(e *file) bool { return e.settled }))
	}
	f.forget()
	f.src.close()
}

// forget drops all that is kept in memory, as it must be after a failure.
func (f *folder) forget() {
	f.loaded, f.view, f.files, f.unsettled, f.inner = false, nil, nil, nil, inner{}
	f.watcher.close()
	f.private.ignores.close()
}

func (f *folder) write(r record) error {
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if before, _ := json.Marshal(f.record); bytes.Equal(content, before) {
		return nil
	}
	if err := f.private.replace("record.json", content); err != nil {
		return err
	}
	f.record = r
	return nil
}

func (f *folder) exists() bool {
	info, err := os.Lstat(f.dir)
	return err == nil && info.IsDir()
}

// load lists the files of the commit that the folder holds.
func (f *folder) load(ctx context.Context) error {
	tree, err := f.src.treeOf(ctx, f.record.Held)
	if err != nil || f.loaded {
		return err
	}
	f.view = newView(f.src, f.record.Root, f.record.Hidden)
	files, err := f.changes(ctx, nil, "", tree)
	if err != nil {
		return err
	}
	slices.SortFunc(files, byPath)
	f.files, f.tree, f.loaded = files, tree, true

	index, err := os.ReadFile(f.private.path("seen"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	seen, _ := f.src.format.ReadIndex(index)
	for _, e := range seen {
		if known := f.files.find(e.Path); known != nil && known.Entry == e.Entry {
			known.Stat, known.settled = e.Stat, true
		}
	}
	return nil
}

// changes returns what turns a listing of one tree into a listing of another.
func (f *folder) changes(ctx context.Context, have listing, from, to string) ([]file, error) {
	entries, err := f.src.objects.Changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	if entries, _, err = f.view.split(ctx, entries); err != nil {
		return nil, err
	}
	changes := make([]file, len(entries))
	for i, e := range entries {
		changes[i] = fileOf(e)
	}
	return f.withSubmodules(ctx, have, changes)
}

// index returns the files that keep selects, as the entries of an index.
func (l listing) index(keep func(*file) bool) git.Index {
	return func(yield func(*git.IndexEntry) bool) {
		for i := range l {
			if keep(&l[i]) && !yield(&l[i].IndexEntry) {
				return
			}
		}
	}
}

// checked returns the target with its defaults filled in.
func (t Target) checked() (Target, error) {
	if t.Root == "" {
		t.Root = t.Commit
	}
	t.Copy = slices.Clone(t.Copy)
	for i, name := range t.Copy {
		t.Copy[i] = filepath.Clean(name)
		if !filepath.IsLocal(name) || t.Copy[i] == "." || within(t.Copy[i], []string{".git"}) {
			return t, fmt.Errorf("cannot copy %q: name a file inside the project, relative to its root", name)
		}
	}
	return t, nil
}
