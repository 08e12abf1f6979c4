package seal

import (
	"context"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// Restored is a commit as the sealed checks must also pass on it.
type Restored struct {
	// Touched lists the locked paths that were changed, added or deleted.
	Touched []string
	// Commit has the originals back, and no added locked or hidden file. It is
	// the commit that was given if there was nothing to undo, and else a child
	// of it that no ref keeps.
	Commit string
}

// Restore puts a seal's originals back in a commit, for the checks with these
// shell lines. It writes only objects.
func Restore(ctx context.Context, repo git.Repo, commit string, seal loop.Seal, checks ...string) (Restored, error) {
	changes, err := repo.Changes(ctx, seal.Originals, commit)
	if err != nil {
		return Restored{}, err
	}
	before := git.OldSides(changes)
	locked, err := git.MatchEntries(ctx, seal.Locked, before)
	if err != nil {
		return Restored{}, err
	}
	hidden, err := git.MatchEntries(ctx, seal.Hidden, before)
	if err != nil {
		return Restored{}, err
	}
	whole := set(git.Paths(slices.Concat(locked, hidden)))
	links, err := restoreLinks(ctx, repo, commit, changes, seal, whole)
	if err != nil {
		return Restored{}, err
	}
	maps.Copy(whole, set(git.Paths(links)))
	parts, err := restoreParts(ctx, repo, changes, seal, whole, checks)
	if err != nil {
		return Restored{}, err
	}
	touched := slices.Concat(locked, links, parts)
	restored := Restored{Touched: slices.Sorted(slices.Values(git.Paths(touched)))}
	restored.Commit, err = putBack(ctx, repo, commit, append(touched, hidden...))
	return restored, err
}

func putBack(ctx context.Context, repo git.Repo, commit string, originals []git.Entry) (string, error) {
	if len(originals) == 0 {
		return commit, nil
	}
	tree, err := repo.EditTree(ctx, commit, originals)
	if err != nil {
		return "", err
	}
	return repo.CommitTree(ctx, tree, "chore: put the sealed originals back", commit)
}

// notUnlocked matches every path but those that the person has unlocked.
func notUnlocked(seal loop.Seal) []string { return append([]string{"*"}, seal.Locked...) }

// restoreParts returns the files whose locked part was changed, mended. A
// manifest or source file is locked in part unless a pattern locks it whole or unlocks it.
func restoreParts(ctx context.Context, repo git.Repo, changes []git.Change, seal loop.Seal, whole map[string]bool, checks []string) ([]git.Entry, error) {
	byPath := map[string]git.Change{}
	grafts := map[string]graft{}
	var documents []git.Entry
	for _, c := range changes {
		if file := c.New.Path; len(seal.Locked) > 0 && !whole[file] {
			byPath[file] = c
			if g := graftFor(path.Base(file)); g != nil {
				grafts[file] = g
			} else if mayHoldExamples(c.Old) {
				documents = append(documents, c.Old)
			}
		}
	}
	ofExamples, err := exampleGrafts(ctx, repo, seal.Originals, checks, documents)
	if err != nil {
		return nil, err
	}
	maps.Copy(grafts, ofExamples)
	paths, err := git.Match(ctx, notUnlocked(seal), slices.Sorted(maps.Keys(grafts)))
	if err != nil {
		return nil, err
	}
	var entries []git.Entry
	for _, file := range paths {
		entry, err := restorePart(ctx, repo, byPath[file], grafts[file])
		if err != nil {
			return nil, err
		}
		if entry != byPath[file].New {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// restorePart falls back on the whole original wherever it cannot be sure.
func restorePart(ctx context.Context, repo git.Repo, c git.Change, mend graft) (git.Entry, error) {
	name := path.Base(c.New.Path)
	// A go.mod added below the top takes its folder out of "./...".
	if name == "go.mod" && c.Old.Mode == "" && c.New.Path != name {
		return c.Old, nil
	}
	var texts [2][]byte
	for i, e := range []git.Entry{c.Old, c.New} {
		if e.Mode == "" {
			continue
		}
		content, err := repo.ReadBlob(ctx, e, maxText)
		if err != nil || !e.Regular() || len(content) == maxText {
			return c.Old, err
		}
		texts[i] = withoutBOM(content)
	}
	text, verdict := mend(texts[0], texts[1])
	switch {
	case verdict == same:
		return c.New, nil
	case verdict == unreadable || c.New.Mode == "":
		return c.Old, nil
	}
	id, err := repo.WriteBlob(ctx, string(text))
	return git.Entry{Mode: c.New.Mode, ID: id, Path: c.New.Path}, err
}

// ReadHidden streams to visit the first limit bytes of each file of a commit
// that a seal hides.
func ReadHidden(ctx context.Context, repo git.Repo, commit string, seal loop.Seal, limit int64, visit func(path string, content io.Reader) error) error {
	hidden, err := repo.MatchCommit(ctx, commit, seal.Hidden)
	if err != nil {
		return err
	}
	return repo.ReadBlobs(ctx, hidden, func(e git.Entry, content io.Reader) error {
		return visit(e.Path, io.LimitReader(content, limit))
	})
}
