package workspace

import (
	"context"
	"fmt"
	"slices"
)

// Workspace is the folder where an agent works.
type Workspace struct{ *folder }

// Open returns the workspace in dir, for the project with this root. Rondo's
// own files for it go in dir+".git", which agents must not be able to read or
// write. The folder itself is made by Sync.
func Open(ctx context.Context, project, dir string) (*Workspace, error) {
	f, err := openFolder(ctx, project, dir)
	if err != nil {
		return nil, err
	}
	return &Workspace{f}, nil
}

// Sync brings the workspace to a target, and makes it a repository with a clean
// status. Ignored files stay. Whatever is unsaved is first kept as a snapshot,
// which Sync returns; if that fails, nothing is reset. Commits that the agent
// made and left aside are kept too, under refs that extend save's.
//
// After a Snapshot, a Sync to its commit changes no file that it holds, and can
// run while a round does. Nothing else may be running in the workspace.
func (w *Workspace) Sync(ctx context.Context, t Target, save Save) (unsaved Snapshot, err error) {
	defer w.settle("update", &err)
	if t, err = t.checked(); err != nil {
		return Snapshot{}, err
	}
	if ready, err := w.prepare(ctx, t); err != nil || ready {
		return Snapshot{}, err
	}
	found, err := w.survey(ctx, t.Commit != w.record.Held || !slices.Equal(t.Hidden, w.record.Hidden))
	if err == nil && !found.scanned && (len(found.gone) > 0 || len(found.written) > 0) {
		found, err = w.survey(ctx, true)
	}
	if err != nil {
		return Snapshot{}, err
	}
	if !w.record.Moving {
		if unsaved, found, err = w.saveFirst(ctx, found, save); err != nil {
			return Snapshot{}, fmt.Errorf("its work could not be saved, so it was not reset: %w", err)
		}
	}
	// Ignored files, such as compiled tests, may hold what is now to be hidden.
	if !slices.Equal(t.Hidden, w.record.Hidden) {
		return unsaved, w.fill(ctx, t)
	}
	// A file that was too big to save is at least not destroyed.
	var spared []string
	err = w.reset(ctx, t, found, func(s sighting) bool {
		if s.size > MaxFileSize {
			spared = append(spared, s.path)
		}
		return s.size > MaxFileSize
	})
	if err != nil {
		return unsaved, err
	}
	return unsaved, w.furnish(ctx, spared)
}

// saveFirst keeps all that a reset would destroy, and returns what is then
// left to put right.
func (w *Workspace) saveFirst(ctx context.Context, found *survey, save Save) (Snapshot, *survey, error) {
	if err := w.rescue(ctx, save); err != nil || found.tidy() {
		return Snapshot{}, found, err
	}
	held := w.tree
	left, err := w.takeIn(ctx, found)
	if err != nil {
		return Snapshot{}, nil, err
	}
	found.gone = slices.DeleteFunc(found.gone, func(p string) bool { return w.files.find(p) == nil })
	found.written = slices.DeleteFunc(found.written, func(s sighting) bool { return left[s.path] == "" })
	if w.tree == held {
		return Snapshot{}, found, nil
	}
	s, err := w.commit(ctx, left, save)
	return s, found, err
}

// Snapshot saves the workspace's files as a child of the commit of the last
// Sync, also one by an earlier process, and points save's ref at it. If they
// are unchanged it returns that commit itself. It changes no file's content.
//
// A workspace that no Sync has finished making holds no work, and gives the
// zero Snapshot.
func (w *Workspace) Snapshot(ctx context.Context, save Save) (s Snapshot, err error) {
	defer w.settle("save", &err)
	if w.record.Held == "" || w.record.Moving {
		return Snapshot{}, nil
	}
	if err := w.load(ctx, w.record); err != nil {
		return Snapshot{}, err
	}
	// A folder that was removed whole is no request to delete every file.
	if !w.exists() {
		return w.commit(ctx, nil, save)
	}
	start, err := w.src.treeOf(ctx, w.record.Commit)
	if err != nil {
		return Snapshot{}, err
	}
	for scan := false; ; scan = true {
		found, err := w.survey(ctx, scan)
		if err != nil {
			return Snapshot{}, err
		}
		left, err := w.takeIn(ctx, found)
		if err != nil {
			return Snapshot{}, err
		}
		// "Changed nothing" can end a loop, so it never rests on the watcher alone.
		if found.scanned || w.tree != start {
			return w.commit(ctx, left, save)
		}
	}
}

// commit keeps the listing's tree, in a commit that already has it if one does.
func (w *Workspace) commit(ctx context.Context, left dropped, save Save) (Snapshot, error) {
	next := w.record
	next.Held = ""
	for _, commit := range []string{w.record.Held, w.record.Commit} {
		tree, err := w.src.treeOf(ctx, commit)
		if err != nil {
			return Snapshot{}, err
		}
		if tree == w.tree {
			next.Held = commit
		}
	}
	var err error
	if next.Held == "" {
		if next.Held, err = w.src.commit(w.tree, next.Commit, save.Subject); err != nil {
			return Snapshot{}, err
		}
	}
	if err := w.src.keep(ctx, save.Ref, next.Held); err != nil {
		return Snapshot{}, err
	}
	return Snapshot{Commit: next.Held, Tree: w.tree, Dropped: left.list()}, w.write(next)
}

// Paths yields the files of the last snapshot that are not hidden.
func (w *Workspace) Paths(yield func(string) bool) {
	for i := range w.files {
		if !yield(w.files[i].Path) {
			return
		}
	}
}
