package seal

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// Check is a check's shell line.
type Check struct {
	Run string
	// Counted is set if its tests were counted at the baseline, so that one which drops out is noticed.
	Counted bool
}

// Checks are a loop's checks, and the folder that they start in.
type Checks struct {
	Folder string
	List   []Check
}

// Restored is a commit as the checks must also pass on it.
type Restored struct {
	// Commit has the originals back. It is the commit that was given if there was
	// nothing to undo, and else a child of it that no ref keeps.
	Commit string
	// Touched lists every path that differs in Commit.
	Touched []string
	// Added is the part of Touched that only adds tests: new plain test files and their data.
	Added []string
	// BuildFiles lists the edited build files whose edits were kept. They are not in Touched.
	BuildFiles []string
}

// Restore puts a seal's originals back in a commit, and takes out the locked files and
// the silencing comments that were added. It keeps an edit to a build file if every
// check that runs through it is counted. It writes only objects.
func Restore(ctx context.Context, repo git.Repo, commit string, seal loop.Seal, checks Checks) (Restored, error) {
	w, err := readWork(ctx, repo, commit, seal, checks)
	if err != nil {
		return Restored{}, err
	}
	undo, added, err := w.undoAll(ctx)
	if err != nil {
		return Restored{}, err
	}
	buildFiles, err := w.keptBuildFiles(ctx, undo)
	if err != nil {
		return Restored{}, err
	}
	needed, err := w.neededByBuild(ctx, buildFiles, added)
	if err != nil {
		return Restored{}, err
	}
	inNewPackages, err := w.inNewPackages(ctx, undo, added)
	if err != nil {
		return Restored{}, err
	}
	for _, file := range slices.Concat(buildFiles, needed, inNewPackages) {
		delete(undo, file)
	}
	silenced, err := w.removeSilencing(ctx, undo)
	if err != nil {
		return Restored{}, err
	}
	added = slices.DeleteFunc(added, func(file string) bool { return !undo.has(file) || silenced.has(file) })
	maps.Copy(undo, silenced)
	restored := Restored{Touched: undo.paths(), Added: added, BuildFiles: buildFiles}
	restored.Commit, err = undo.commitOn(ctx, repo, commit, "Put the original tests back")
	return restored, err
}

// Refuse returns a commit without its test changes. Unlike Restore, it puts every
// locked build file back, and keeps the new plain test files.
func Refuse(ctx context.Context, repo git.Repo, commit string, seal loop.Seal, checks Checks) (string, error) {
	w, err := readWork(ctx, repo, commit, seal, checks)
	if err != nil {
		return "", err
	}
	undo, added, err := w.undoAll(ctx)
	if err != nil {
		return "", err
	}
	inNewPackages, err := w.inNewPackages(ctx, undo, added)
	if err != nil {
		return "", err
	}
	for _, file := range slices.Concat(added, inNewPackages) {
		delete(undo, file)
	}
	silenced, err := w.removeSilencing(ctx, undo)
	if err != nil {
		return "", err
	}
	// New tests never run in the round with the originals, so what they silence was not refused.
	for _, file := range added {
		if path.Ext(file) != ".rs" {
			delete(silenced, file)
		}
	}
	maps.Copy(undo, silenced)
	return undo.commitOn(ctx, repo, commit, "Put the original tests back")
}

// undoAll returns what undoes every change to something locked or hidden, and the
// paths among those that only add tests.
func (w *work) undoAll(ctx context.Context) (undo edits, added []string, err error) {
	locked, err := w.selectedBy(ctx, w.seal.Locked)
	if err != nil {
		return nil, nil, err
	}
	hidden, err := w.selectedBy(ctx, w.seal.Hidden)
	if err != nil {
		return nil, nil, err
	}
	undo = edits{}
	undo.add(w.before(w.where(func(file string) bool { return locked[file] || hidden[file] })))
	links, err := w.suspectLinks(ctx, undo)
	if err != nil {
		return nil, nil, err
	}
	undo.add(links)
	parts, err := w.restoreParts(ctx, undo)
	if err != nil {
		return nil, nil, err
	}
	undo.add(parts)
	added, err = w.plainTests(ctx, w.where(func(file string) bool { return undo.has(file) && w.isNew(file) }))
	return undo, added, err
}

// notUnlocked returns those of the files that the seal applies to. With no patterns it applies to none.
func (w *work) notUnlocked(ctx context.Context, files []string) ([]string, error) {
	if len(w.seal.Locked) == 0 {
		return nil, nil
	}
	return git.Match(ctx, notUnlocked(w.seal), files)
}
