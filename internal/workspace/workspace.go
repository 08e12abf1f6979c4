package workspace

import (
	"context"
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/git"
)

// Workspace is the folder where an agent works.
type Workspace struct {
	*folder
	snapshotPaths pathSet
}

// Open returns the workspace in dir, for the project with this root. Rondo's
// own files for it go in dir+".git", which agents must not be able to read or
// write. The folder itself is made by Sync.
func Open(ctx context.Context, project, dir string) (*Workspace, error) {
	f, err := openFolder(ctx, project, dir)
	if err != nil {
		return nil, err
	}
	f.holdsWork = true
	return &Workspace{folder: f}, nil
}

// Sync brings the workspace to a target, and makes it a repository with a clean
// status. Ignored files stay. Whatever is unsaved is first kept as a snapshot,
// which Sync returns; if that fails, nothing is reset. Commits that the agent
// made and left aside are kept too, under refs that extend save's.
//
// After a Snapshot, a Sync to its commit changes no file that it holds, and can
// run while a round does. Nothing else may be running in the workspace.
func (w *Workspace) Sync(ctx context.Context, t Target, save Save) (unsaved Snapshot, err error) {
	defer w.finish("update", &err)
	t, err = t.checked()
	if err != nil {
		return Snapshot{}, err
	}
	if done, err := w.prepare(ctx, t); err != nil || done {
		return Snapshot{}, err
	}
	// Only in this case is no file changed, and so only here may the scan be skipped.
	unchanged := w.matchesSnapshot && t.Commit == w.record.Held && t.sameRules(w.record.Target)
	if !w.record.Moving {
		err = w.keepSideCommits(ctx, save)
		if err == nil && !unchanged {
			unsaved, err = w.saveIfChanged(ctx, save)
		}
		if err != nil {
			return Snapshot{}, fmt.Errorf("its work could not be saved, so it was not reset: %w", err)
		}
	}
	// Ignored files, such as compiled tests, may hold what is now to be hidden.
	if !slices.Equal(t.Hidden, w.record.Hidden) {
		return unsaved, w.recreate(ctx, t)
	}
	if unchanged {
		return unsaved, w.arrive(ctx, t, nil)
	}
	var found status
	if !w.matchesSnapshot {
		found, err = w.removeOddFiles(ctx)
		if err != nil {
			return unsaved, err
		}
	}
	return unsaved, w.reset(ctx, t, found)
}

// saveIfChanged is Snapshot, but does nothing if the last one has the same files.
func (w *Workspace) saveIfChanged(ctx context.Context, save Save) (Snapshot, error) {
	held, err := w.view.read(ctx, w.record.Held)
	if err != nil {
		return Snapshot{}, err
	}
	commit, left, err := w.commitFiles(ctx, save)
	if err != nil || commit.Tree == held.Tree {
		return Snapshot{}, err
	}
	return w.keep(ctx, commit, left, save)
}

// Snapshot saves the workspace's files as a child of the commit of the last
// Sync, also one by an earlier process, and points save's ref at it. If they
// are unchanged it returns that commit itself. It changes no file's content,
// and the snapshot is on the disk when it returns.
//
// A workspace that no Sync has finished making holds no work, and gives the
// zero Snapshot.
func (w *Workspace) Snapshot(ctx context.Context, save Save) (s Snapshot, err error) {
	defer w.finish("save", &err)
	if w.record.Held == "" || w.record.Moving {
		return Snapshot{}, nil
	}
	if err := w.load(ctx, w.record); err != nil {
		return Snapshot{}, err
	}
	var commit git.Commit
	var left leftOut
	if w.exists() {
		commit, left, err = w.commitFiles(ctx, save)
	} else {
		// An agent that removes its whole folder is not asking to delete every file.
		commit, err = w.view.read(ctx, w.record.Held)
	}
	if err != nil {
		return Snapshot{}, err
	}
	return w.keep(ctx, commit, left, save)
}

// keep points save's ref at a snapshot, and records that the folder holds it.
func (w *Workspace) keep(ctx context.Context, commit git.Commit, left leftOut, save Save) (Snapshot, error) {
	if err := w.src.keep(ctx, save.Ref, commit.ID); err != nil {
		return Snapshot{}, err
	}
	next := w.record
	next.Held = commit.ID
	return Snapshot{Commit: commit.ID, Tree: commit.Tree, Dropped: left.sentences()}, w.write(next)
}

// Since returns a child of parent that has only what changed between an earlier
// snapshot and s, with the message of s, and points save's ref at it.
func (w *Workspace) Since(ctx context.Context, earlier string, s Snapshot, parent string, save Save) (Snapshot, error) {
	view := newView(w.src, w.src.repo, w.record.Root, w.record.Hidden)
	saved, err := view.read(ctx, s.Commit)
	if err != nil {
		return s, err
	}
	changes, err := w.src.repo.Changes(ctx, earlier, s.Commit)
	if err != nil {
		return s, err
	}
	commit, err := view.commit(ctx, parent, git.NewSides(changes), saved.Message)
	if err != nil || commit.Tree == s.Tree {
		return s, err
	}
	return Snapshot{Commit: commit.ID, Tree: commit.Tree, Dropped: s.Dropped}, w.src.keep(ctx, save.Ref, commit.ID)
}

// ScansQuickly reports whether the last snapshot, if any, had so few files that looking at them costs less than writing a commit.
func (w *Workspace) ScansQuickly() bool { return len(w.snapshotPaths) <= 5000 }

// Paths yields the files of the last snapshot that are not hidden.
func (w *Workspace) Paths(yield func(string) bool) {
	slices.Values(w.snapshotPaths)(yield)
}
