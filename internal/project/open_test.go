package project

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
)

func TestOpenKeepsEdits(t *testing.T) {
	ctx := t.Context()
	r, p := start(t, files{"a": "1\n", "b": "1\n", "c": "1\n", "image": "\x001"})
	before, o := userState(r), gittest.At(t, t.TempDir())
	equal(t, must(p.Edited(ctx, o.Dir)), nil)
	must(p.Open(ctx, o.Dir, r.Head()))
	equal(t, o.Git("status", "--porcelain"), "")
	o.Commit("Mine", files{"a": "mine\n"})
	o.Write(files{"c": "mine\n", "new": "mine\n", "image": "\x00mine"})

	next := snapshot(t, r, "HEAD", files{"b": "2\n", "c": "2\n", "image": "\x002"})
	refused(t, errOf(p.TakeEdits(ctx, o.Dir, "rondo/x", next, loop.Seal{})), "also changed c")
	equal(t, must(p.Open(ctx, o.Dir, next)), []string{"c", "image"})
	equal(t, o.Read("a")+o.Read("b")+o.Read("new")+o.Read("image"), "mine\n2\nmine\n\x00mine")
	refused(t, errOf(p.TakeEdits(ctx, o.Dir, "rondo/x", next, loop.Seal{})), "markers are left in c")
	o.Write(files{"c": "both\n"})
	edits := must(p.TakeEdits(ctx, o.Dir, "rondo/x", next, loop.Seal{}))
	equal(t, r.Git("diff", "--name-only", next, edits.Commit), "a\nc\nimage\nnew")
	equal(t, r.Git("rev-parse", edits.Commit+"^"), next)

	equal(t, must(p.Open(ctx, o.Dir, edits.Commit)), nil)
	equal(t, must(p.Edited(ctx, o.Dir)), nil)
	equal(t, o.Git("status", "--porcelain"), "")
	equal(t, userState(r), before)
	refused(t, errOf(p.Open(ctx, r.Dir, next)), "not empty")
}

func TestOriginalsGetOnlyThePersonsEdits(t *testing.T) {
	// Each letter is a line.
	cases := map[string]struct{ original, agent, person, want string }{
		"untouched by the agent":     {"abc", "abc", "aPc", "aPc"},
		"far apart":                  {"abcde", "Xbcde", "XbcdP", "abcdP"},
		"next to a line it added":    {"abc", "aXbc", "aXPc", "aPc"},
		"next to a line it cut":      {"abcd", "acd", "aPd", "abPd"},
		"over its line":              {"abc", "aXc", "aPc", "aPc"},
		"over one of its two":        {"abcd", "aXYd", "aXPd", "abPd"},
		"its cut put back":           {"abc", "ac", "abcP", "abcP"},
		"its edit undone":            {"abc", "aXYc", "abc", "abc"},
		"a file it deleted":          {"abc", "", "aPc", "aPc"},
		"entangled in its block":     {"ab", "aXYZb", "aXPZb", "ab"},
		"entangled in a file of its": {"", "XY", "XP", ""},
	}
	lines := func(s string) string { return strings.Join(strings.Split(s+" ", ""), "\n")[:2*len(s)] }
	original, agent, person := files{}, files{"weakened": "x"}, files{}
	for name, c := range cases {
		agent[name], person[name] = lines(c.agent), lines(c.person)
		if c.original != "" {
			original[name] = lines(c.original)
		}
	}
	ctx := t.Context()
	r, p := start(t, original)
	commit, o := snapshot(t, r, "HEAD", agent), gittest.At(t, t.TempDir())
	must(p.Open(ctx, o.Dir, commit))
	o.Write(person)
	seal := loop.Seal{Locked: []string{"*"}, Originals: r.Head()}
	edits := must(p.TakeEdits(ctx, o.Dir, "rondo/x", commit, seal))
	equal(t, edits.Entangled, []string{"entangled in a file of its", "entangled in its block"})
	equal(t, len(must(p.Files(ctx, edits.Originals))), len(original))
	for name := range original {
		if got := strings.ReplaceAll(r.Git("show", edits.Originals+":"+name), "\n", ""); got != cases[name].want {
			t.Errorf("%s: got %s, want %s", name, got, cases[name].want)
		}
	}
	// After a crash before the checkout is opened again, they are not taken twice.
	seal.Originals = edits.Originals
	equal(t, must(p.TakeEdits(ctx, o.Dir, "rondo/x", edits.Commit, seal)), Edits{})
}

func TestAddWorktree(t *testing.T) {
	ctx := t.Context()
	r, p := start(t, base)
	left, dir := snapshot(t, r, "HEAD", files{"a": "2\n", "gone": "", "new": "n"}), filepath.Join(t.TempDir(), "w")
	refused(t, p.AddWorktree(ctx, dir, "-f", r.Head(), left), "does not allow")
	refused(t, p.AddWorktree(ctx, dir, "main", r.Head(), left), "already")
	refused(t, p.AddWorktree(ctx, r.Dir, "more", r.Head(), left), "in use")
	check(p.AddWorktree(ctx, dir, "more", r.Head(), left))
	equal(t, gittest.At(t, dir).Git("status", "--porcelain", "--branch"), "## more\n M a\n D gone\n?? new")
}
