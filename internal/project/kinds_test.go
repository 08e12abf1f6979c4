package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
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
			r.Git("config", "user.name", "Test User")
			r.Git("config", "user.email", "user@example.com")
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
			sub.Git("config", "user.name", "Test User")
			sub.Git("config", "user.email", "user@example.com")
			return sub
		},
		"lfs": func(t *testing.T, r *gittest.Repo) *gittest.Repo {
			if _, err := exec.LookPath("git-lfs"); err != nil {
				t.Skip("git-lfs is not installed")
			}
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
			edits := must(p.TakeEdits(ctx, o.Dir, old, loop.Seal{Originals: old}))
			equal(t, edits.Paths, []string{"a", "dir/b"})

			tip := r.Commit("Moved", files{"c": "1\n"})
			l := Landing{Way: loop.ByMerge, Onto: "main", Base: tip, Message: "feat: work\n", Refs: "refs/rondo/1", Scratch: t.TempDir()}
			l.Commit = must(p.Combine(ctx, Combination{Commit: edits.Commit, OldBase: old, Base: tip})).Commit
			r.Write(files{"a": "2\n"})
			must(p.Land(ctx, l))
			holds(t, r, "main", l, tip)
			equal(t, r.Git("status", "--porcelain"), "")
		})
	}
}

// The test binary lands in a process of its own, which a hook kills.
func TestLandingSurvivesAKill(t *testing.T) {
	landing := func(base, commit string) Landing {
		return Landing{Way: loop.ByMerge, Onto: "main", Base: base, Commit: commit, Message: "feat: work\n", Refs: "refs/rondo/1", Scratch: t.TempDir()}
	}
	if job := strings.Split(os.Getenv("LANDING"), "\n"); len(job) == 3 {
		p := must(Find(t.Context(), job[0]))
		p.Env = append(os.Environ(), "LANDER="+strconv.Itoa(os.Getpid()))
		must(p.Land(t.Context(), landing(job[1], job[2])))
		return
	}
	for _, hook := range []string{"pre-commit", "post-commit", "post-merge"} {
		r, p := start(t, base)
		l := landing(r.Head(), work(t, r, loop.ByMerge).Commit)
		r.Write(files{".git/hooks/" + hook: "#!/bin/sh\nrm $0\nkill -9 $PPID $LANDER\n"})
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "LANDING="+r.Dir+"\n"+l.Base+"\n"+l.Commit, "TMPDIR="+t.TempDir())
		if err := cmd.Run(); err == nil {
			t.Fatalf("%s did not end the landing", hook)
		}
		equal(t, must(p.Land(t.Context(), l)).Commit, r.Head())
		holds(t, r, "main", l, l.Base)
		equal(t, r.Git("status", "--porcelain"), "")
		equal(t, must(filepath.Glob(filepath.Join(p.GitDir, "rondo-*"))), nil)
	}
}

func TestAMergeThatRanOutOfDiskIsRepeated(t *testing.T) {
	ctx := t.Context()
	r, p := start(t, files{"empty": "old\n", "gone": "old\n", "mine": "old\n"})
	l := Landing{Way: loop.ByMerge, Onto: "main", Base: r.Head(), Message: "feat: work\n", Refs: "refs/rondo/1", Scratch: t.TempDir()}
	l.Commit = snapshot(t, r, l.Base, files{"empty": "new\n", "gone": "new\n", "half": "one\ntwo\n", "mine": "new\n"})
	tear := func() {
		r.Write(files{"empty": "", "half": "one\n"})
		check(os.Remove(filepath.Join(r.Dir, "gone")))
	}

	// Before any merge has begun, such files can only be the user's.
	tear()
	refused(t, errOf(p.Land(ctx, l)), "empty, gone, half")
	r.Git("checkout", ".")
	r.Git("clean", "-fq")

	r.Write(files{".git/index.lock": ""})
	refused(t, errOf(p.Land(ctx, l)), "index.lock")
	check(os.Remove(filepath.Join(p.GitDir, "index.lock")))
	tear()
	r.Write(files{"mine": "mine\n"})
	refused(t, errOf(p.Land(ctx, l)), "work on mine in")
	r.Git("checkout", "mine")
	must(p.Land(ctx, l))
	holds(t, r, "main", l, l.Base)
	equal(t, r.Git("status", "--porcelain"), "")
}
