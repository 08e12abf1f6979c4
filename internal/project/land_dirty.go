package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/text"
)

// overlap is what a checkout has uncommitted at the paths that a landing changes.
type overlap struct {
	// arriving is what lands at those paths. Each file is that already, or is in taken.
	arriving []git.Entry
	// taken holds the files that are still as the loop took them in with --dirty.
	taken []git.Entry
	// staged is what the index has at those paths.
	staged []git.Entry
}

// overlapWith refuses if landing the commit to on from would lose uncommitted work.
func overlapWith(ctx context.Context, r git.Repo, from, to, dirty string) (overlap, error) {
	arriving, err := dirtyChanges(ctx, r, from, to)
	if err != nil || len(arriving) == 0 {
		return overlap{}, err
	}
	lost, err := wouldLose(ctx, r, from, to, arriving)
	if err != nil {
		return overlap{}, err
	}
	taken, lost, err := takenIn(ctx, r, from, dirty, lost)
	if err != nil {
		return overlap{}, err
	}
	if len(lost) > 0 {
		return overlap{}, fault.Refused("landing would overwrite your uncommitted work on %s in %s; commit, stash or move it",
			text.List(lost), r.WorkTree)
	}
	staged, err := indexEntries(ctx, r, git.Paths(arriving))
	return overlap{arriving: arriving, taken: taken, staged: staged}, err
}

// indexEntries returns an entry for each path. It has no Mode if the index lacks the path.
func indexEntries(ctx context.Context, r git.Repo, paths []string) ([]git.Entry, error) {
	lines, err := r.List(ctx, "ls-files", "--stage", "-z")
	index := map[string]git.Entry{}
	for _, line := range lines {
		meta, path, _ := strings.Cut(line, "\t")
		f := strings.Fields(meta)
		index[path] = git.Entry{Mode: f[0], ID: f[1]}
	}
	entries := make([]git.Entry, len(paths))
	for i, path := range paths {
		entries[i] = index[path]
		entries[i].Path = path
	}
	return entries, err
}

// dirtyChanges returns what lands at each path where the checkout has
// something uncommitted, an ignored file included.
func dirtyChanges(ctx context.Context, r git.Repo, from, to string) ([]git.Entry, error) {
	changes, err := r.Changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	dirty, err := uncommitted(ctx, r)
	// On a disk that ignores case, a file that is renamed from "a" to "A" seems to be in its own way.
	removed := map[string]string{}
	for _, c := range changes {
		if c.New.Removed() {
			removed[strings.ToLower(c.Old.Path)] = c.Old.Path
		}
	}
	inTheWay := func(path string) bool { return isFile(r, path) && !sameFile(r, path, removed[strings.ToLower(path)]) }
	var entries []git.Entry
	for _, c := range changes {
		if _, listed := slices.BinarySearch(dirty, c.New.Path); listed || c.Old.Mode == "" && inTheWay(c.New.Path) {
			entries = append(entries, c.New)
		}
	}
	return entries, err
}

// wouldLose returns the paths of the entries whose file is not already what
// lands, or whose staged version is in neither commit.
func wouldLose(ctx context.Context, r git.Repo, from, to string, entries []git.Entry) ([]string, error) {
	r, done, err := withOwnIndex(r)
	if err != nil {
		return nil, err
	}
	defer done()
	var notOld, notNew map[string]bool
	notOld, err = pathSet(ctx, r, "diff-index", "--cached", "--name-only", "-z", from, "--")
	if err != nil {
		return nil, err
	}
	notNew, err = pathSet(ctx, r, "diff-index", "--cached", "--name-only", "-z", to, "--")
	if err != nil {
		return nil, err
	}
	if err := stage(ctx, r, entries, to); err != nil {
		return nil, err
	}
	differs, err := pathSet(ctx, r, "diff-files", "--name-only", "-z", "--ignore-submodules")
	var lost []string
	for _, e := range entries {
		if differs[e.Path] || e.Mode == "" && isFile(r, e.Path) || notOld[e.Path] && notNew[e.Path] {
			lost = append(lost, e.Path)
		}
	}
	return lost, err
}

// takenIn splits paths into those whose file is just as the commit dirty took
// it in, given as its entries, and the rest.
func takenIn(ctx context.Context, r git.Repo, head, dirty string, paths []string) (taken []git.Entry, rest []string, err error) {
	if dirty == "" {
		return nil, paths, nil
	}
	changes, err := r.Changes(ctx, dirty+"^", dirty)
	if err != nil {
		return nil, nil, err
	}
	isRest := map[string]bool{}
	for _, path := range paths {
		isRest[path] = true
	}
	for _, c := range changes {
		if isRest[c.New.Path] {
			taken, isRest[c.New.Path] = append(taken, c.New), false
		}
	}
	changed, err := wouldLose(ctx, r, head, dirty, taken)
	for _, path := range changed {
		isRest[path] = true
	}
	return taken, slices.DeleteFunc(paths, func(path string) bool { return !isRest[path] }), err
}

// replace takes the files that are these entries to what a commit has of them.
func replace(ctx context.Context, r git.Repo, entries []git.Entry, commit string) error {
	if len(entries) == 0 {
		return nil
	}
	if err := stage(ctx, r, entries, commit); err != nil {
		return err
	}
	_, err := r.Feed(ctx, strings.NewReader(strings.Join(git.Paths(entries), "\x00")), "--literal-pathspecs",
		"restore", "--source="+commit, "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}

// stage puts entries of a commit in the index, and leaves the files alone.
func stage(ctx context.Context, r git.Repo, entries []git.Entry, commit string) error {
	if len(entries) == 0 {
		return nil
	}
	var info strings.Builder
	for _, e := range entries {
		// A removal still needs some id of the right length.
		fmt.Fprintf(&info, "%s %s\t%s\x00", cmp.Or(e.Mode, "0"), cmp.Or(e.ID, commit), e.Path)
	}
	if _, err := r.Feed(ctx, strings.NewReader(info.String()), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	_, err := r.Run(ctx, "update-index", "-q", "--unmerged", "--refresh")
	return err
}

func pathSet(ctx context.Context, r git.Repo, args ...string) (map[string]bool, error) {
	paths, err := r.List(ctx, args...)
	set := map[string]bool{}
	for _, path := range paths {
		set[path] = true
	}
	return set, err
}

func isFile(r git.Repo, path string) bool {
	info, err := os.Lstat(filepath.Join(r.WorkTree, path))
	return err == nil && !info.IsDir()
}

func sameFile(r git.Repo, a, b string) bool {
	first, _ := os.Lstat(filepath.Join(r.WorkTree, a))
	second, _ := os.Lstat(filepath.Join(r.WorkTree, b))
	return os.SameFile(first, second)
}
