package project

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/machinetest"
)

// Each kind of project is opened, edited by hand, combined and landed.
func TestKindsOfProject(t *testing.T) {
	content := files{"a": "1\n", "dir/b": "1\n", "run": "#!/bin/sh\n"}
	kinds := map[string]func(*testing.T, *gittest.Repo) *gittest.Repo{
		"shallow": func(_ *testing.T, r *gittest.Repo) *gittest.Repo {
			r.Commit("Second", nil)
			return r.Clone("--depth=1")
		},
		"crlf":   func(_ *testing.T, r *gittest.Repo) *gittest.Repo { return r.Clone("--config=core.autocrlf=true") },
		"sparse": func(_ *testing.T, r *gittest.Repo) *gittest.Repo { return r.Clone("--sparse") },
		"split index": func(_ *testing.T, r *gittest.Repo) *gittest.Repo {
			return r.Clone("--config=core.splitIndex=true")
		},
		"separate git directory": func(t *testing.T, r *gittest.Repo) *gittest.Repo {
			return r.Clone("--separate-git-dir=" + filepath.Join(t.TempDir(), "git"))
		},
		"sha256": func(t *testing.T, _ *gittest.Repo) *gittest.Repo {
			r := gittest.At(t, t.TempDir())
			r.Git("init", "-q", "-b", "main", "--object-format=sha256")
			r.Identify()
			r.Commit("Start", content)
			return r
		},
		"with a submodule": func(t *testing.T, r *gittest.Repo) *gittest.Repo {
			r.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", gittest.New(t, content).Dir, "sub")
			r.Commit("Submodule", nil)
			return r
		},
		"itself a submodule": func(t *testing.T, r *gittest.Repo) *gittest.Repo {
			r.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", gittest.New(t, content).Dir, "sub")
			sub := gittest.At(t, filepath.Join(r.Dir, "sub"))
			sub.Identify()
			return sub
		},
		"lfs": func(t *testing.T, r *gittest.Repo) *gittest.Repo {
			machinetest.Program(t, "git-lfs")
			r.Git("-c", "core.hooksPath=.git/hooks", "lfs", "install", "--local")
			r.Git("lfs", "track", "a")
			r.Git("add", "--renormalize", "a")
			r.Commit("Large files", nil)
			return r
		},
	}
	// Git has had reftable since 2.45.
	if exec.Command("git", "init", "-q", "--ref-format=reftable", t.TempDir()).Run() == nil {
		kinds["reftable"] = func(_ *testing.T, r *gittest.Repo) *gittest.Repo { return r.Clone("--ref-format=reftable") }
	}
	for name, setUp := range kinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, r, o := t.Context(), setUp(t, gittest.New(t, content)), gittest.At(t, t.TempDir())
			p, old := must(Find(ctx, r.Dir)), r.Head()
			equal(t, must(p.Checkouts(ctx)), []string{p.Root})
			equal(t, must(p.CommitDirty(ctx)), old)
			must(p.Open(ctx, o.Dir, old))
			equal(t, strings.Fields(o.Read("a")+o.Read("dir/b")), []string{"1", "1"})
			o.Write(files{"a": "2\n", "dir/b": "2\n"})
			edits := must(p.TakeEdits(ctx, o.Dir, "rondo/x", old, loop.Seal{Originals: old}))
			equal(t, edits.Paths, []string{"a", "dir/b"})

			tip := r.Commit("Moved", files{"c": "1\n"})
			l := merging(t, tip, must(p.Combine(ctx, Combination{Commit: edits.Commit, OldBase: old, Base: tip})).Commit)
			r.Write(files{"a": "2\n"})
			must(p.Land(ctx, l))
			holds(t, r, "main", l, tip)
			equal(t, r.Git("status", "--porcelain"), "")
		})
	}
}
