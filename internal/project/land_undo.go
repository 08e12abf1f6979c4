package project

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

// undoMerge puts a checkout back as it was before a merge from one commit to
// another failed. Git can fail half way through the files, as on a full disk, or
// after all of them, when it cannot move the branch.
//
// It must run straight after the merge. Only then is a missing or shortened file
// known to be git's doing, and not an edit of the person's.
func (p Project) undoMerge(ctx context.Context, r git.Repo, from, to string, before overlap) error {
	head, err := r.Run(ctx, "rev-parse", "HEAD")
	if err != nil {
		return err
	}
	if landed, err := p.Contains(ctx, head, to); err != nil || landed {
		return err
	}
	changes, err := r.Changes(ctx, from, to)
	if err != nil {
		return err
	}
	// The files come first, with an index of their own, since the real one may be locked.
	return cmp.Or(undoFiles(ctx, r, head, to, changes, before), undoIndex(ctx, r, head, to, changes, before))
}

func undoFiles(ctx context.Context, r git.Repo, head, to string, changes []git.Change, before overlap) error {
	r, done, err := withOwnIndex(r)
	if err != nil {
		return err
	}
	defer done()
	wanted, err := r.EditTree(ctx, head, append(except(before.arriving, git.Paths(before.taken)), before.taken...))
	if err != nil {
		return err
	}
	changed, err := notAsIn(ctx, r, wanted, to, changes)
	if err != nil {
		return err
	}
	// A file that is as it should be is not touched.
	if err := stage(ctx, r, git.OldSides(changed), to); err != nil {
		return err
	}
	notRestored, err := pathSet(ctx, r, "diff-files", "--name-only", "-z", "--ignore-submodules")
	if err != nil {
		return err
	}
	changed = slices.DeleteFunc(changed, func(c git.Change) bool {
		return c.Old.Mode != "" && !notRestored[c.Old.Path] || c.Old.Mode == "" && !isFile(r, c.Old.Path)
	})
	written, err := writtenByMerge(ctx, r, git.NewSides(changed), to)
	if err != nil {
		return err
	}
	return replace(ctx, r, written, wanted)
}

// writtenByMerge returns the entries whose file is that entry, the start of it, or missing.
func writtenByMerge(ctx context.Context, r git.Repo, entries []git.Entry, to string) ([]git.Entry, error) {
	if err := stage(ctx, r, entries, to); err != nil {
		return nil, err
	}
	differs, err := pathSet(ctx, r, "diff-files", "--name-only", "-z", "--ignore-submodules")
	return slices.DeleteFunc(entries, func(e git.Entry) bool {
		if !isFile(r, e.Path) {
			return e.Mode != "" && home.Exists(filepath.Join(r.WorkTree, e.Path))
		}
		return e.Mode == "" || differs[e.Path] && !isStartOf(ctx, r, e)
	}), err
}

// isStartOf reports whether an entry's file holds the start of its content, and not all of it.
func isStartOf(ctx context.Context, r git.Repo, e git.Entry) bool {
	path := filepath.Join(r.WorkTree, e.Path)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || !e.Regular() {
		return false
	}
	have, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	whole, err := r.Feed(ctx, nil, "cat-file", "--filters", "--path="+e.Path, e.ID)
	return err == nil && len(have) < len(whole) && bytes.HasPrefix(whole, have)
}

func undoIndex(ctx context.Context, r git.Repo, head, to string, changes []git.Change, before overlap) error {
	wanted, err := r.EditTree(ctx, head, before.staged)
	if err != nil {
		return err
	}
	changed, err := notAsIn(ctx, r, wanted, to, changes)
	if err != nil {
		return err
	}
	now, err := indexEntries(ctx, r, pathsOf(changed))
	if err != nil {
		return err
	}
	var entries []git.Entry
	for i, c := range changed {
		if now[i] == c.New {
			entries = append(entries, c.Old)
		}
	}
	return stage(ctx, r, entries, to)
}

// notAsIn returns the differences from wanted to the commit to, at the paths that the merge changes.
func notAsIn(ctx context.Context, r git.Repo, wanted, to string, merged []git.Change) ([]git.Change, error) {
	paths := map[string]bool{}
	for _, c := range merged {
		paths[c.New.Path] = true
	}
	changes, err := r.Changes(ctx, wanted, to)
	return slices.DeleteFunc(changes, func(c git.Change) bool { return !paths[c.New.Path] }), err
}

// markMerge records the commit that is about to be merged. The marker stays only if
// the merge could be neither finished nor undone. Its time says when git last wrote:
// setting that takes no disk space. Should the server die, this estimate stands.
func markMerge(marker, commit string) error {
	return cmp.Or(
		os.MkdirAll(filepath.Dir(marker), 0o700),
		os.WriteFile(marker, []byte(commit), 0o600),
		os.Chtimes(marker, time.Time{}, time.Now().Add(2*time.Second)),
	)
}

// mendUnfinished puts back the files that a marked merge left missing or half
// written. A file that has been changed since is the person's.
func mendUnfinished(ctx context.Context, r git.Repo, marker, head string) error {
	commit, _ := os.ReadFile(marker)
	marked, _ := os.Stat(marker)
	if len(commit) == 0 || marked == nil {
		return nil
	}
	changes, err := r.Changes(ctx, head, string(commit))
	if err != nil {
		return err
	}
	var torn []git.Entry
	for _, c := range changes {
		info, err := os.Lstat(filepath.Join(r.WorkTree, c.New.Path))
		missing := errors.Is(err, fs.ErrNotExist) && c.Old.Regular() && c.New.Regular()
		if missing || err == nil && !info.ModTime().After(marked.ModTime()) && (isStartOf(ctx, r, c.New) || isStartOf(ctx, r, c.Old)) {
			torn = append(torn, c.New)
		}
	}
	if err := replace(ctx, r, torn, head); err != nil {
		return err
	}
	return os.Remove(marker)
}
