package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/rondo/rondo/internal/git"
)

// MaxFileSize is the size past which a new file is left out of a snapshot,
// unless it is in Git LFS. The large hosts refuse a push that holds one.
const MaxFileSize = 100 << 20

// Save says how a snapshot is kept.
type Save struct {
	// Ref lies under refs/rondo/.
	Ref string
	// Subject is the commit's message, unless the agent made commits of its own.
	Subject string
	// LeftOut is the folder for copies and patches of what the commit cannot hold.
	// It must outlive the workspace.
	LeftOut string
}

func (s Save) message(own string) string { return cmp.Or(own, s.Subject) }

// Snapshot is a workspace's files as a full commit in the project.
type Snapshot struct {
	Commit, Tree string
	// Dropped says what was written and is not in the commit. Each entry is a sentence that
	// starts with the path, and says where a copy is kept. The list is bounded, and safe to print.
	Dropped []string
}

// commitFiles stores the workspace's files, and returns a commit of them that no ref keeps yet.
func (w *Workspace) commitFiles(ctx context.Context, save Save) (git.Commit, leftOut, error) {
	base, err := w.contentsOf(ctx, w.record.Commit)
	if err != nil {
		return git.Commit{}, nil, err
	}
	walked, err := w.walk(ctx)
	if err != nil {
		return git.Commit{}, nil, err
	}
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return git.Commit{}, nil, err
	}
	defer root.Close()
	own, err := w.ownCommits(ctx, root, base.visible.commit)
	if err != nil {
		return git.Commit{}, nil, err
	}
	left, err := w.stage(ctx, root, base, walked, own)
	if err != nil {
		return git.Commit{}, nil, err
	}
	staged, err := w.private.objects().Staged(ctx, base.tree)
	if err != nil {
		return git.Commit{}, nil, err
	}
	changes, err := w.separateSubmodules(ctx, root, base, staged)
	if err != nil {
		return git.Commit{}, nil, err
	}
	commit, err := w.commit(ctx, changes.kept, own.message, save)
	if err != nil {
		return git.Commit{}, nil, err
	}
	if err := left.keepCopies(root, save.LeftOut); err != nil {
		return git.Commit{}, nil, err
	}
	w.matchesSnapshot = len(left)+len(changes.withheld)+len(own.removed) == 0
	return commit, left, w.keepPatches(ctx, commit.ID, changes, left, save.LeftOut)
}

// commit returns the last snapshot instead of a new one, if that says the same.
func (w *Workspace) commit(ctx context.Context, changes []git.Entry, ownMessage string, save Save) (git.Commit, error) {
	commit, err := w.view.commit(ctx, w.record.Commit, changes, save.message(ownMessage))
	if err != nil || commit.ID == w.record.Commit {
		return commit, err
	}
	held, err := w.view.read(ctx, w.record.Held)
	if held.Tree == commit.Tree && (ownMessage == "" || held.Message == commit.Message) {
		return held, err
	}
	return commit, err
}

// stage brings the index up to date with the files, and returns what it left out.
func (w *Workspace) stage(ctx context.Context, root *os.Root, base contents, walked *walk, own ownCommits) (leftOut, error) {
	// An agent may still be writing. What it changes from here on must not look older than the index.
	defer w.backdateIndex(walked.began.Add(-time.Second))
	if err := w.forgetEarlierSnapshots(ctx, base); err != nil {
		return nil, err
	}
	left := walked.odd
	if err := w.enterNestedRepositories(ctx, base, left); err != nil {
		return nil, err
	}
	found, err := w.status(ctx, walked)
	if err != nil {
		return nil, err
	}
	tracked, err := w.trackedPaths(ctx)
	if err != nil {
		return nil, err
	}
	untracked, err := w.untrackedByAgent(ctx, root, own)
	if err != nil {
		return nil, err
	}
	// A file that the agent committed is saved although it is ignored.
	candidates := slices.Clone(found.changed)
	forced := slices.DeleteFunc(slices.Clone(own.added), func(p string) bool {
		return tracked.has(p) || w.neverSaved(p) || !throughFolders(root, p)
	})
	renamed, err := w.renamedByCase(ctx, root, base)
	if err != nil {
		return nil, err
	}
	for from, to := range renamed {
		// The agent's commits can give a file another case without touching the disk.
		if !slices.Contains(own.added, from) {
			untracked, forced = append(untracked, from), append(forced, to)
		}
	}
	slices.Sort(untracked)
	for _, p := range slices.Compact(newPathSet(append(forced, found.untracked...))) {
		candidates = append(candidates, git.Entry{Path: p})
	}
	candidates = slices.DeleteFunc(candidates, func(e git.Entry) bool { return untracked.has(e.Path) })
	written, gone, err := w.admit(ctx, root, base, candidates, own, left)
	if err != nil {
		return nil, err
	}
	gone = append(gone, untracked...)
	encrypted, err := w.encrypted(ctx, written)
	if err != nil {
		return nil, err
	}
	for _, p := range encrypted {
		left[p] = omission{reason: encryptedFile}
	}
	written = slices.DeleteFunc(written, encrypted.has)

	if err := w.private.files().SetIndex(ctx, removals(gone)); err != nil {
		return nil, err
	}
	if err := w.private.storing().RunOnPaths(ctx, written, "update-index", "--add", "--replace"); err != nil {
		return nil, err
	}
	if len(gone)+len(written) > 0 {
		w.indexTree = ""
	}
	added := slices.DeleteFunc(written, tracked.has)
	if len(gone)+len(added) > 0 {
		w.tracked = nil
	}
	w.snapshotPaths, err = w.trackedPaths(ctx)
	// Git passes over a name that it cannot hold.
	for _, p := range slices.DeleteFunc(added, w.snapshotPaths.has) {
		left[p] = omission{reason: badName}
	}
	return left, err
}

// forgetEarlierSnapshots has the index list the files that the step started with. Otherwise a file that the
// agent has since had git ignore would stay in the work, and an ignored one that it has put back would stay out.
func (w *Workspace) forgetEarlierSnapshots(ctx context.Context, base contents) error {
	if w.indexTree == base.tree {
		return nil
	}
	staged, err := w.private.objects().Staged(ctx, base.tree)
	staged = slices.DeleteFunc(staged, func(c git.Change) bool { return !c.Old.Removed() && !c.New.Removed() })
	if err != nil || len(staged) == 0 {
		return err
	}
	w.indexTree, w.tracked = "", nil
	return w.private.files().SetIndex(ctx, git.OldSides(staged))
}

// backdateIndex makes git compare by content whatever was changed after a moment.
func (w *Workspace) backdateIndex(to time.Time) {
	index := w.private.path("index")
	if info, err := os.Stat(index); err == nil && info.ModTime().After(to) {
		_ = os.Chtimes(index, to, to)
	}
}

// enterNestedRepositories makes git status list the files of nested repositories, which it does
// only for a folder with a tracked file. The entries added here show as removed, and so go again.
func (w *Workspace) enterNestedRepositories(ctx context.Context, base contents, odd leftOut) error {
	var placeholders []git.Entry
	for p, o := range odd {
		if o.reason == nestedRepository {
			placeholders = append(placeholders, git.Entry{Mode: git.ModeFile, ID: base.tree, Path: path.Dir(p) + "/.rondo-placeholder"})
			w.tracked = nil
		}
	}
	return w.private.files().SetIndex(ctx, placeholders)
}

// admit sorts paths into those to store and those to remove, and adds the rest to left.
// A candidate is an entry of the index, or only a path if the index lacks it.
func (w *Workspace) admit(
	ctx context.Context, root *os.Root, base contents, candidates []git.Entry, own ownCommits, left leftOut,
) (written, gone []string, err error) {
	replacesHidden := base.visible.replacesHidden()
	isUnclear, err := w.unclearTwins(ctx, candidates, own)
	if err != nil {
		return nil, nil, err
	}
	odd := newPathSet(left.paths())
	for _, e := range candidates {
		tracked := !e.Removed()
		info, err := root.Lstat(e.Path)
		isFile := err == nil && (info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0)
		switch {
		case tracked && isUnclear(e.Path):
			left[e.Path] = omission{reason: caseTwin}
		case tracked && !throughFolders(root, e.Path):
			gone = append(gone, e.Path)
		case errors.Is(err, fs.ErrPermission):
			return nil, nil, err
		case tracked && !isFile:
			gone = append(gone, e.Path)
		case !isFile || odd.covers(e.Path):
		case tooLong(w.dir, e.Path):
			left[e.Path] = omission{reason: badName}
		case !tracked && replacesHidden(e.Path):
			left[e.Path] = omission{reason: replacesHiddenFile}
		default:
			if info.Mode().IsRegular() && info.Mode()&0o400 == 0 {
				_ = root.Chmod(e.Path, info.Mode()|0o400)
			}
			big, err := w.tooBig(ctx, e, info.Size())
			if err != nil {
				return nil, nil, err
			}
			if big {
				left[e.Path] = omission{reason: hugeFile}
			} else {
				written = append(written, e.Path)
			}
		}
	}
	return written, gone, nil
}

// tooBig reports whether a file of this size is past the limit. A file in Git
// LFS has none, and one that was already big may double.
func (w *Workspace) tooBig(ctx context.Context, was git.Entry, size int64) (bool, error) {
	if size <= MaxFileSize {
		return false, nil
	}
	// The answer is the path, the attribute and its value.
	filter, err := w.private.files().List(ctx, "check-attr", "-z", "filter", "--", "./"+was.Path)
	if err != nil || filter[len(filter)-1] == "lfs" {
		return false, err
	}
	if was.Removed() {
		return true, nil
	}
	out, err := w.private.objects().Run(ctx, "cat-file", "-s", was.ID)
	if err != nil {
		return false, err
	}
	before, err := strconv.ParseInt(out, 10, 64)
	return size > 2*before, err
}
