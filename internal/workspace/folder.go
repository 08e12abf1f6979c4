package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rondo/rondo/internal/git"
)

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
	f.record, err = f.private.lastRecord()
	return f, err
}

// Dir is the folder that holds the files.
func (f *folder) Dir() string { return f.dir }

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

// settle ends a call. After a failure, only what is on disk can be trusted.
func (f *folder) settle(action string, err *error) {
	if *err != nil {
		f.forget()
		*err = fmt.Errorf("%s %s: %w", action, f.dir, *err)
	}
}

// forget drops all that is kept in memory, as it must be after a failure.
func (f *folder) forget() {
	f.loaded, f.view, f.files, f.unsettled, f.inner = false, nil, nil, nil, inner{}
	f.watcher.close()
	f.private.ignores.close()
	f.private.attributes.Close()
}

func (f *folder) exists() bool {
	info, err := os.Lstat(f.dir)
	return err == nil && info.IsDir()
}

// prepare loads the folder's listing. If there is no folder it makes one at the
// target, and reports that nothing is left to do.
func (f *folder) prepare(ctx context.Context, t Target) (ready bool, err error) {
	if _, err := f.src.treeOf(ctx, t.Commit); err != nil {
		return false, err
	}
	// An empty folder with no record is one that the caller made ahead.
	// After a reset that failed, a folder holds no work.
	if !f.exists() || f.record.Held == "" && os.Remove(f.dir) == nil || f.record.Moving && !slices.Equal(t.Hidden, f.record.Hidden) {
		return true, f.fill(ctx, t)
	}
	if f.record.Held != "" && !f.record.Moving {
		if _, err = f.src.treeOf(ctx, f.record.Commit); err == nil {
			err = f.load(ctx, f.record)
		}
		if !errors.Is(err, git.ErrMissing) {
			return false, err
		}
	}
	// With its record lost or its commit pruned, all that differs from the
	// target counts as work.
	return false, f.adopt(ctx, t, f.record.Moving)
}

// adopt makes a target the folder's own, without touching a file.
func (f *folder) adopt(ctx context.Context, t Target, moving bool) error {
	f.forget()
	next := record{Target: t, Held: t.Commit, Moving: moving}
	if err := f.load(ctx, next); err != nil {
		return err
	}
	if _, err := f.pin(ctx, t.Root); err != nil {
		return err
	}
	return f.write(next)
}

// fill makes the folder from nothing, in place of whatever is there.
func (f *folder) fill(ctx context.Context, t Target) error {
	if err := f.adopt(ctx, t, true); err != nil {
		return err
	}
	if err := errors.Join(Remove(f.dir), os.Mkdir(f.dir, 0o755)); err != nil {
		return err
	}
	if err := f.extract(ctx, slices.Clone(f.files)); err != nil {
		return err
	}
	if err := f.write(record{Target: t, Held: t.Commit}); err != nil {
		return err
	}
	return f.furnish(ctx, nil)
}

// load lists the files that a record says the folder holds.
func (f *folder) load(ctx context.Context, r record) error {
	tree, err := f.src.treeOf(ctx, r.Held)
	if err != nil || f.loaded {
		return err
	}
	f.view = newView(f.src, r.Root, r.Hidden)
	var seen []git.IndexEntry
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() {
		// It is only a cache: see Close.
		index, _ := os.ReadFile(f.private.path("seen"))
		seen, _ = f.src.format.ReadIndex(index)
	})
	files, err := f.changes(ctx, nil, "", tree)
	if err != nil {
		return err
	}
	slices.SortFunc(files, byPath)
	f.files, f.tree, f.loaded = files, tree, true

	reading.Wait()
	// Both are sorted by path.
	for i := range files {
		for len(seen) > 0 && seen[0].Path < files[i].Path {
			seen = seen[1:]
		}
		if len(seen) > 0 && seen[0].Entry == files[i].Entry {
			files[i].Stat, files[i].settled = seen[0].Stat, true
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
