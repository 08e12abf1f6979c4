package workspace

import (
	"context"
	"os"
	"path"
	"slices"

	"github.com/rondo/rondo/internal/git"
)

// reset makes the folder hold a target's files and, apart from what is ignored, no
// others. In a workspace, untracked files that were too big to save stay too,
// unless the target says otherwise.
func (f *folder) reset(ctx context.Context, t Target, found status) error {
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	was := f.record
	if was.Root != t.Root {
		f.view = newView(f.src, f.private.repo, t.Root, t.Hidden)
		f.contents = contents{}
		f.inner = inner{}
	}
	// A target that cannot be read must fail before anything is changed.
	target, err := f.contentsOf(ctx, t.Commit)
	if err != nil {
		return err
	}
	if err := f.write(record{Target: t, Held: t.Commit, Moving: true}); err != nil {
		return err
	}
	if err := f.removeCopies(ctx, root, was.Copy, t.Copy); err != nil {
		return err
	}
	changes, err := f.changesTo(ctx, target, was.Root != t.Root)
	if err != nil {
		return err
	}

	// Which files are untracked depends on the ignore files, so a change to those is made first.
	var oversized []string
	again := slices.ContainsFunc(slices.Concat(git.Paths(changes), git.Paths(found.changed), found.untracked), isIgnoreFile)
	if !again {
		oversized, _, err = f.removeUntracked(root, found.untracked)
		if err != nil {
			return err
		}
	}
	if err := f.checkOut(ctx, root, changes, found.changed); err != nil {
		return err
	}
	f.indexTree = target.tree
	for again {
		found, err = f.removeOddFiles(ctx)
		if err != nil {
			return err
		}
		oversized, again, err = f.removeUntracked(root, found.untracked)
		if err != nil {
			return err
		}
	}
	return f.arrive(ctx, t, oversized)
}

func isIgnoreFile(p string) bool { return path.Base(p) == ".gitignore" }

// changesTo returns what brings the index to a target. That is every file, if a new
// root commit has other rules for converting them.
func (f *folder) changesTo(ctx context.Context, target contents, newRoot bool) ([]git.Entry, error) {
	converts := false
	from, err := f.treeOfIndex(ctx)
	if err == nil && newRoot {
		converts, err = f.pinAttributes(ctx, f.record.Root)
	}
	switch {
	case err != nil:
		return nil, err
	case converts:
		tracked, err := f.trackedPaths(ctx)
		if err != nil {
			return nil, err
		}
		entries, err := f.private.objects().Entries(ctx, target.tree)
		return append(removals(tracked), entries...), err
	}
	changes, err := f.compare(ctx, from, target.tree)
	return git.NewSides(changes), err
}

// checkOut applies changes to the index and the folder, and writes the stale files again.
// Removals come first: on a disk that ignores case, "a" must go before "A" is written.
func (f *folder) checkOut(ctx context.Context, root *os.Root, changes, stale []git.Entry) error {
	changed := newPathSet(git.Paths(changes))
	wanted := slices.DeleteFunc(slices.Clone(stale), func(e git.Entry) bool { return changed.has(e.Path) })
	for _, e := range changes {
		f.tracked = nil
		if !e.Removed() {
			wanted = append(wanted, e)
			continue
		}
		// A path may now lead through a link, to some other file.
		if info, err := root.Lstat(e.Path); err == nil && !info.IsDir() && throughFolders(root, e.Path) {
			if err := root.Remove(e.Path); err != nil {
				return err
			}
			removeEmptyParents(root, e.Path)
		}
	}
	if err := f.private.files().SetIndex(ctx, changes); err != nil {
		return err
	}
	twinsOf, err := f.twins(ctx)
	if err != nil {
		return err
	}
	paths := git.Paths(wanted)
	for _, e := range changes {
		if e.Removed() {
			paths = append(paths, twinsOf(e.Path)...) // They shared the file that is now gone.
		}
	}
	return f.src.withContent(ctx, wanted, func() error {
		return f.private.files().RunOnPaths(ctx, slices.Compact(newPathSet(paths)), "checkout-index", "--force", "--index")
	})
}

// removeOddFiles removes what no commit can hold, and returns the status of the rest.
// A workspace keeps its empty folders, which its agent may have made for later.
func (f *folder) removeOddFiles(ctx context.Context) (status, error) {
	walked, err := f.walk(ctx)
	if err != nil {
		return status{}, err
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return status{}, err
	}
	defer root.Close()
	odd := walked.odd.paths()
	if !f.holdsWork {
		odd = append(odd, walked.empty...)
	}
	for _, p := range odd {
		if err := removeWithEmptyParents(root, p); err != nil {
			return status{}, err
		}
	}
	return f.status(ctx, walked)
}

// removeUntracked returns the oversized files that it left, and whether it removed
// an ignore file, which may have covered more.
func (f *folder) removeUntracked(root *os.Root, paths []string) (oversized []string, uncovered bool, err error) {
	for _, p := range paths {
		if info, err := root.Lstat(p); f.holdsWork && !f.record.RemoveOversized && err == nil && info.Size() > MaxFileSize {
			oversized = append(oversized, p)
			continue
		}
		if err := removeWithEmptyParents(root, p); err != nil {
			return nil, false, err
		}
		uncovered = uncovered || isIgnoreFile(p)
	}
	return oversized, uncovered, nil
}

func removeWithEmptyParents(root *os.Root, p string) error {
	if !throughFolders(root, p) {
		return nil
	}
	err := removeAll(root, p)
	removeEmptyParents(root, p)
	return err
}
