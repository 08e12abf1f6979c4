package seal

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// maxText bounds the files whose text is read.
const maxText = 4 << 20

// work is what a commit has changed since a seal's originals.
type work struct {
	repo   git.Repo
	commit string
	seal   loop.Seal
	checks Checks
	// paths lists the changed paths in order, and changes has an entry for each.
	paths   []string
	changes map[string]git.Change
}

func readWork(ctx context.Context, repo git.Repo, commit string, seal loop.Seal, checks Checks) (*work, error) {
	changes, err := repo.Changes(ctx, seal.Originals, commit)
	w := &work{repo: repo, commit: commit, seal: seal, checks: checks, changes: map[string]git.Change{}}
	for _, c := range changes {
		w.paths = append(w.paths, c.New.Path)
		w.changes[c.New.Path] = c
	}
	return w, err
}

// where returns the changed paths that pass a test.
func (w *work) where(keep func(file string) bool) []string {
	return slices.DeleteFunc(slices.Clone(w.paths), func(file string) bool { return !keep(file) })
}

func (w *work) isNew(file string) bool { return w.changes[file].Old.Mode == "" }

func (w *work) before(files []string) []git.Entry { return git.OldSides(w.changesOf(files)) }

func (w *work) after(files []string) []git.Entry { return git.NewSides(w.changesOf(files)) }

func (w *work) changesOf(files []string) (changes []git.Change) {
	for _, file := range files {
		changes = append(changes, w.changes[file])
	}
	return changes
}

// selectedBy returns the set of the changed paths that the patterns select.
func (w *work) selectedBy(ctx context.Context, patterns []string) (map[string]bool, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	matched, err := git.MatchEntries(ctx, patterns, w.before(w.paths))
	return set(git.Paths(matched)), err
}

// readTexts gives visit the text of each entry that is an ordinary file below maxText, without a byte order mark.
func readTexts(ctx context.Context, repo git.Repo, entries []git.Entry, visit func(file, text string)) error {
	regular := slices.DeleteFunc(slices.Clone(entries), func(e git.Entry) bool { return !e.Regular() })
	return repo.ReadBlobs(ctx, regular, func(e git.Entry, blob io.Reader) error {
		content, err := io.ReadAll(io.LimitReader(blob, maxText))
		if err == nil && len(content) < maxText {
			visit(e.Path, strings.TrimPrefix(string(content), "\ufeff"))
		}
		return err
	})
}

// edits holds what is to be put at some paths of a commit.
type edits map[string]git.Entry

func (e edits) add(entries []git.Entry) {
	for _, entry := range entries {
		e[entry.Path] = entry
	}
}

func (e edits) has(file string) bool {
	_, ok := e[file]
	return ok
}

func (e edits) paths() []string { return slices.Sorted(maps.Keys(e)) }

// commitOn returns a child of parent that has the edits and that no ref keeps, or parent if there are none.
func (e edits) commitOn(ctx context.Context, repo git.Repo, parent, message string) (string, error) {
	if len(e) == 0 {
		return parent, nil
	}
	var entries []git.Entry
	for _, file := range e.paths() {
		entries = append(entries, e[file])
	}
	tree, err := repo.EditTree(ctx, parent, entries)
	if err != nil {
		return "", err
	}
	return repo.CommitTree(ctx, tree, message, parent)
}
