package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/loop"
)

// The test binary lands in a process of its own, which a hook kills.
func TestLandingSurvivesAKill(t *testing.T) {
	if job := strings.Split(os.Getenv("LANDING"), "\n"); len(job) == 3 {
		p := must(Find(t.Context(), job[0]))
		p.Env = append(os.Environ(), "LANDER="+strconv.Itoa(os.Getpid()))
		must(p.Land(t.Context(), merging(t, job[1], job[2])))
		return
	}
	for _, hook := range []string{"pre-commit", "post-commit", "post-merge"} {
		r, p := start(t, base)
		l := merging(t, r.Head(), work(t, r, loop.ByMerge).Commit)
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
	l := merging(t, r.Head(), snapshot(t, r, "HEAD", files{"empty": "new\n", "gone": "new\n", "half": "one\ntwo\n", "mine": "new\n"}))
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
