package project

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
)

// merge moves the local base branch forward to result, and with it the
// checkout that is on it, if one is.
func (p Project) merge(ctx context.Context, l Landing, t target, result string) error {
	holder, err := p.holder(ctx, t.Branch)
	if err != nil {
		return err
	}
	if holder == nil {
		r := p.Repo()
		r.Tethered = true
		_, err = r.Run(ctx, "update-ref", "-m", ownMove+": land", heads+t.Branch, result, t.current)
	} else {
		holder.Tethered = true
		err = p.fastForward(ctx, *holder, l, t, result)
	}
	if git.ExitCode(err) < 0 {
		return err
	}
	if now, err := p.Lookup(ctx, heads+t.Branch); err != nil || now != t.current {
		return cmp.Or(err, ErrBaseMoved)
	}
	return loop.Refused("git would not move %s: %s", t.Branch, reason(err))
}

func (p Project) fastForward(ctx context.Context, r git.Repo, l Landing, t target, result string) error {
	if midway(ctx, r) {
		return loop.Refused("%s is in the middle of a merge, rebase or cherry-pick; finish or abort it", r.WorkTree)
	}
	// This ref is set just before git starts on the user's files.
	begun := l.records() + "begun"
	if earlier, err := p.Lookup(ctx, begun); err != nil {
		return err
	} else if earlier != "" {
		if err := mendTorn(ctx, r, t.current, earlier); err != nil {
			return err
		}
	}
	inTheWay, err := dirtyChanges(ctx, r, t.current, result)
	if err != nil {
		return err
	}
	if len(inTheWay) > 0 {
		lost, err := wouldLose(ctx, r, t.current, result, inTheWay)
		if err != nil {
			return err
		}
		taken, lost, err := takenIn(ctx, r, t.current, l.Dirty, lost)
		if err != nil {
			return err
		}
		if len(lost) > 0 {
			return loop.Refused("landing would overwrite your uncommitted work on %s in %s; commit, stash or move it",
				loop.List(lost), r.WorkTree)
		}
		// Git merges past a changed file only if it is staged as what arrives.
		if err := stage(ctx, r, inTheWay, result); err != nil {
			return err
		}
		if err := replace(ctx, r, taken, result); err != nil {
			return err
		}
	}
	if head, err := answer(r.Run(ctx, "symbolic-ref", "--quiet", "HEAD")); err != nil || head != heads+t.Branch {
		return cmp.Or(err, ErrBaseMoved)
	}
	if err := p.SetRef(ctx, begun, result); err != nil {
		return err
	}
	r.Hooks, r.Vars = true, []string{"GIT_REFLOG_ACTION=" + ownMove + ": land"}
	_, err = r.Run(ctx, "-c", "branch."+t.Branch+".mergeOptions=", "merge", "--quiet", "--ff-only",
		"--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", result)
	return err
}

func midway(ctx context.Context, r git.Repo) bool {
	// These are asked of git, since with reftable they are no files.
	for _, ref := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"} {
		if commit, _ := r.Run(ctx, "rev-parse", "--verify", "--quiet", ref); commit != "" {
			return true
		}
	}
	return exists(filepath.Join(r.GitDir, "rebase-merge")) || exists(filepath.Join(r.GitDir, "rebase-apply"))
}

// mendTorn puts back the files that a merge left missing or half written, as it
// does when the disk fills. They would otherwise pass for the user's work.
func mendTorn(ctx context.Context, r git.Repo, from, to string) error {
	entries, err := dirtyChanges(ctx, r, from, to)
	if err != nil {
		return err
	}
	tracked, err := pathSet(ctx, r, "ls-files", "-z")
	if err != nil {
		return err
	}
	var again []string
	err = r.ReadBlobs(ctx, slices.DeleteFunc(entries, func(e git.Entry) bool { return !e.Regular() }), func(e git.Entry, whole io.Reader) error {
		path := filepath.Join(r.WorkTree, e.Path)
		if isStartOf(path, whole) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
		if tracked[e.Path] && !exists(path) {
			again = append(again, e.Path)
		}
		return nil
	})
	if err == nil && len(again) > 0 {
		_, err = r.Feed(ctx, strings.NewReader(strings.Join(again, "\x00")), "checkout-index", "--index", "-z", "--stdin")
	}
	return err
}

// isStartOf reports whether a file holds the start of some content, and not all of it.
func isStartOf(path string, whole io.Reader) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	have, err := os.ReadFile(path)
	want, _ := io.ReadAll(io.LimitReader(whole, int64(len(have))+1))
	return err == nil && len(want) > len(have) && bytes.HasPrefix(want, have)
}

// dirtyChanges returns what lands at each path where the checkout has
// something uncommitted, an ignored file included.
func dirtyChanges(ctx context.Context, r git.Repo, from, to string) ([]git.Entry, error) {
	changes, err := r.Changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	dirty, err := uncommitted(ctx, r)
	var entries []git.Entry
	for _, c := range changes {
		if _, listed := slices.BinarySearch(dirty, c.New.Path); listed || c.Old.Mode == "" && isFile(r, c.New.Path) {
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
	if notOld, err = pathSet(ctx, r, "diff-index", "--cached", "--name-only", "-z", from, "--"); err != nil {
		return nil, err
	}
	if notNew, err = pathSet(ctx, r, "diff-index", "--cached", "--name-only", "-z", to, "--"); err != nil {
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
