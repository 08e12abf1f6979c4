package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
)

func TestFind(t *testing.T) {
	ctx := t.Context()
	r, p := start(t, files{"sub/a": "a"})
	equal(t, must(Find(ctx, filepath.Join(r.Dir, "sub"))), p)
	w := gittest.At(t, t.TempDir())
	r.Git("worktree", "add", "-q", "-b", "side", w.Dir)
	linked := must(Find(ctx, w.Dir))
	equal(t, []string{linked.Root, linked.Dir, linked.CommonDir}, []string{r.Dir, w.Dir, p.GitDir})
	equal(t, must(linked.currentBranch(ctx)), "side")
	equal(t, must(p.Checkouts(ctx)), []string{r.Dir, w.Dir})

	refused(t, errOf(Find(ctx, t.TempDir())), "git init")
	refused(t, errOf(Find(ctx, gittest.New(t, nil).Dir)), "no commit")
	refused(t, errOf(Find(ctx, filepath.Join(r.Dir, "nowhere"))), "not a folder")
	refused(t, errOf(Find(ctx, r.Clone("--bare").Dir)), "not a checkout")

	r.Write(files{"bin/git": "#!/bin/sh\necho git version 2.38.1\n"})
	t.Setenv("PATH", filepath.Join(r.Dir, "bin"))
	refused(t, errOf(Find(ctx, r.Dir)), "2.38.1 is too old")
	t.Setenv("PATH", r.Dir)
	refused(t, errOf(Find(ctx, r.Dir)), "install git")
}

func TestResolve(t *testing.T) {
	ctx := t.Context()
	origin := gittest.New(t, files{"a": "a"})
	origin.Git("branch", "-m", "stable")
	origin.Git("branch", "feature/x")
	r := origin.Clone()
	p, head := must(Find(ctx, r.Dir)), r.Head()
	r.Git("switch", "-qc", "main")
	r.Git("tag", "v1")
	for from, want := range map[string]Source{
		"":              {"main", "main", "", head},
		"stable":        {"stable", "stable", "", head},
		"origin/stable": {"origin/stable", "stable", "origin", head},
		"feature/x":     {"origin/feature/x", "feature/x", "origin", head},
		"v1":            {head, "", "", head},
	} {
		equal(t, must(p.Resolve(ctx, from)), want)
	}
	for _, from := range []string{"nope", "--all", "^main", "main..stable", "main@{9}"} {
		refused(t, errOf(p.Resolve(ctx, from)), "choose from main, stable, origin/feature/x, origin/stable")
	}
	equal(t, must(p.MainBranch(ctx)), "stable")
	equal(t, must(must(Find(ctx, origin.Dir)).MainBranch(ctx)), "stable")
	r.Git("switch", "-q", "--detach")
	equal(t, must(p.Resolve(ctx, "")), Source{Name: head, Commit: head})
}

func TestCommitDirty(t *testing.T) {
	ctx := t.Context()
	r, p := start(t, files{"a": "a", "gone": "x", ".gitignore": ".env"})
	equal(t, must(p.CommitDirty(ctx)), r.Head())
	r.Write(files{"a": "b", "new dir/é": "n", ".env": "secret"})
	r.Git("rm", "-q", "gone")
	r.Git("config", "--remove-section", "user")
	r.Git("config", "commit.gpgSign", "true")
	before := userState(r)
	equal(t, must(p.Uncommitted(ctx)), []string{"a", "gone", "new dir/é"})
	commit := must(p.CommitDirty(ctx))
	equal(t, must(p.Files(ctx, commit)), []string{".gitignore", "a", "new dir/é"})
	equal(t, r.Git("show", commit+":a"), "b")
	equal(t, userState(r), before)
}

func TestRefs(t *testing.T) {
	ctx := t.Context()
	r, p := start(t, files{"a": "a"})
	one := r.Head()
	two := snapshot(t, r, one, files{"a": "b"})
	r.Write(files{
		".git/hooks/reference-transaction": "#!/bin/sh\nexit 1\n",
		".git/refs/rondo/1/a.lock":         "", ".git/refs/heads/rondo/x.lock": "", ".git/packed-refs.lock": "",
	})
	check(os.Chtimes(filepath.Join(p.GitDir, "packed-refs.lock"), time.Time{}, time.Now().Add(-time.Hour)))
	for _, ref := range []string{"1/a", "1/b/c", "12/a"} {
		check(p.SetRef(ctx, "refs/rondo/"+ref, two))
	}
	// A lock that may be the user's is named, however old it is.
	refused(t, p.DeleteRefs(ctx, "refs/rondo/1"), "packed-refs.lock")
	refused(t, p.SetBranch(ctx, "rondo/x", two), "rondo/x.lock")
	check(os.Remove(filepath.Join(p.GitDir, "packed-refs.lock")))
	check(os.Remove(filepath.Join(p.GitDir, "refs/heads/rondo/x.lock")))
	check(p.DeleteRefs(ctx, "refs/rondo/1"))
	equal(t, r.Git("for-each-ref", "--format=%(refname)", "refs/rondo"), "refs/rondo/12/a")
	if p.SetRef(ctx, "refs/heads/main", two) == nil || p.SetBranch(ctx, "main", two) == nil || p.DeleteRefs(ctx, "refs/") == nil {
		t.Error("a ref of the user's could be changed")
	}

	check(p.SetBranch(ctx, "rondo/x", two))
	check(p.SetBranch(ctx, "rondo/x", one))
	if reflog := r.Read(".git/logs/refs/heads/rondo/x"); strings.Contains(reflog, two) {
		t.Errorf("the reflog keeps the earlier commit:\n%s", reflog)
	}
	equal(t, must(p.BranchExists(ctx, "rondo/x")), true)
	refused(t, errOf(p.BranchExists(ctx, "main/x")), "git branch -m")
	r.Git("switch", "-q", "rondo/x")
	refused(t, p.SetBranch(ctx, "rondo/x", two), "checked out")
	refused(t, p.DeleteBranch(ctx, "rondo/x"), "checked out")
	r.Commit("Mine", files{"b": "b"})
	r.Git("switch", "-q", "main")
	refused(t, p.SetBranch(ctx, "rondo/x", two), "did not make")
	r.Git("reflog", "expire", "--expire=now", "--all")
	refused(t, p.SetBranch(ctx, "rondo/x", two), "did not make")
	refused(t, p.DeleteBranch(ctx, "rondo/x"), "did not make")
	r.Git("branch", "-m", "rondo/x", "mine")
	check(p.SetBranch(ctx, "rondo/x", two))
	check(p.DeleteBranch(ctx, "rondo/x"))
	equal(t, must(p.BranchExists(ctx, "rondo/x")), false)
}

func TestFetch(t *testing.T) {
	ctx := t.Context()
	origin, alone := start(t, files{"a": "a"})
	equal(t, must(alone.Fetch(ctx, "main")), Tip{Commit: origin.Head()})
	r := origin.Clone("--depth=1")
	p, before := must(Find(ctx, r.Dir)), userState(r)
	theirs := origin.Commit("Theirs", files{"b": "b"})
	equal(t, must(p.Fetch(ctx, "main")), Tip{Commit: theirs})
	equal(t, userState(r), before)

	r.Git("config", "remote.origin.url", filepath.Join(r.Dir, "nowhere"))
	if tip := must(p.Fetch(ctx, "main")); tip.Commit != theirs || !strings.Contains(tip.Stale, "may be stale") {
		t.Errorf("with the remote unreachable: %+v", tip)
	}
	r.Git("config", "remote.origin.url", origin.Dir)
	r.Git("merge", "-q", "origin/main")
	mine := r.Commit("Mine", files{"c": "c"})
	equal(t, must(p.Fetch(ctx, "main")), Tip{Commit: mine})
	equal(t, must(p.Fetch(ctx, "origin/main")), Tip{Commit: theirs})
	r.Git("branch", "unpushed")
	equal(t, must(p.Fetch(ctx, "unpushed")), Tip{Commit: mine})

	theirs = origin.Commit("More", files{"d": "d"})
	r.Write(files{".git/refs/remotes/origin/main.lock": ""})
	equal(t, must(p.Fetch(ctx, "main")), Tip{Commit: theirs})

	r.Git("config", "remote.origin.uploadpack", "sleep 600 #")
	refused(t, errOf(p.fetch(ctx, "origin", "main", 50*time.Millisecond)), "no answer within")
}

func TestHistory(t *testing.T) {
	ctx := t.Context()
	t.Setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
	r, p := start(t, files{"a": "a"})
	old := r.Head()
	t.Setenv("GIT_COMMITTER_DATE", "2020-01-05T00:00:00Z")
	now := time.Date(2020, 1, 5, 12, 0, 0, 0, time.UTC)
	side := snapshot(t, r, old, files{"s": "s"})
	dropped := snapshot(t, r, old, files{"d": "d"})
	one := r.Commit("One", files{"b": "b"})
	r.Git("merge", "-qm", "Merge", side)
	tip := r.Head()
	for last, want := range map[string]Range{
		one: {one, tip, 2, false}, tip: {tip, tip, 0, false}, "": {old, tip, 3, false},
		dropped: {old, tip, 3, true}, strings.Repeat("1", 40): {old, tip, 3, true},
	} {
		equal(t, must(p.Since(ctx, last, tip, now)), want)
	}
	equal(t, must(p.FirstParents(ctx, old, tip)), []string{one, tip})
	equal(t, must(p.Log(ctx, old, tip, 1)), []Commit{{tip, "Test User", "Merge"}})
}

func TestDiff(t *testing.T) {
	ctx := t.Context()
	r, p := start(t, files{"a*": "1\n", "ab": "1\n", "old": "same\n", "tests/h": "SECRET\n", ".gitattributes": "* diff=loud"})
	r.Git("config", "diff.loud.textconv", "false")
	r.Git("config", "diff.external", "false")
	d := Diff{From: r.Head(), Hidden: []string{"tests/"}}
	d.To = snapshot(t, r, d.From, files{"a*": "2\n3\n", "ab": "\x00", "old": "", "new": "same\n", "tests/h": "SECRET 2\n"})
	stat := must(p.Stat(ctx, d))
	equal(t, stat, []FileChange{{Path: "a*", Added: 2, Deleted: 1}, {Path: "ab", Binary: true}, {Path: "new", OldPath: "old"}})
	equal(t, Totals(stat), loop.Change{Files: 3, Added: 2, Deleted: 1, Largest: []string{"a*", "ab", "new"}})
	patch := func(path string, limit int64) (string, bool) {
		var b strings.Builder
		d.Path = path
		cut := must(p.Patch(ctx, &b, d, limit))
		return b.String(), cut
	}
	for path, want := range map[string]int{"": 3, "a*": 1, "new": 1, "tests/h": 0} {
		if text, cut := patch(path, 0); cut || strings.Count(text, "diff --git") != want || strings.Contains(text, "SECRET") {
			t.Errorf("patch of %q:\n%s", path, text)
		}
	}
	if text, cut := patch("", 10); text != "diff --git" || !cut {
		t.Errorf("bounded patch: %q, %v", text, cut)
	}
}

func TestCombine(t *testing.T) {
	ctx := t.Context()
	r, p := start(t, files{"a": "1\n", "gone": "1\n", "tests/h": "1\n", "doc": "<<<<<<< HEAD\n"})
	r.Commit("Regretted", files{"regret": "x"})
	c := Combination{OldBase: r.Head(), Hidden: []string{"tests/"}}
	c.Commit = snapshot(t, r, c.OldBase, files{"a": "ours\n", "gone": "2\n", "tests/h": "ours\n", "mine": "m", "both/x": "x"})
	c.Base = snapshot(t, r, "HEAD~", files{"a": "base\n", "gone": "", "tests/h": "base\n", "yours": "y"})
	before := userState(r)
	got := must(p.Combine(ctx, c))
	equal(t, [][]string{got.Conflicts, got.HiddenConflicts}, [][]string{{"a", "gone"}, {"tests/h"}})
	equal(t, r.Git("log", "-1", "--format=%P %T", got.Commit), c.Commit+" "+c.Base+" "+got.Tree)
	equal(t, must(p.Unresolved(ctx, got.Commit, []string{"a", "doc", "gone"})), []string{"a"})
	equal(t, must(p.Unresolved(ctx, snapshot(t, r, got.Commit, files{"a": "both\n"}), got.Conflicts)), nil)

	c.BaseWins, c.Base = true, snapshot(t, r, c.Base, files{"both": "a file"})
	got = must(p.Combine(ctx, c))
	equal(t, r.Git("diff", "--name-status", c.Base, got.Commit), "A\tmine")
	equal(t, userState(r), before)
}
