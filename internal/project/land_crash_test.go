package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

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

func TestAFailedMergeLeavesTheCheckoutAsItWas(t *testing.T) {
	for name, obstacle := range map[string]files{
		"index.lock": {".git/index.lock": ""},
		"main.lock":  {".git/refs/heads/main.lock": ""},
		// The filter fails on the last file, and leaves another as a full disk would.
		"smudge": {
			".git/info/attributes": "zlast filter=torn\n",
			".git/smudge":          "#!/bin/sh\ncase $(cat) in new) echo one > half; exit 1;; esac\necho old\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, p := start(t, files{"a": "old\n", "dir/gone": "old\n", "other": "old\n", "taken": "old\n", "zlast": "old\n"})
			r.Write(files{"taken": "dirty\n"})
			dirty := must(p.CommitDirty(t.Context()))
			arriving := files{"a": "old\nnew\n", "dir/gone": "", "half": "one\ntwo\n", "same": "new\n", "taken": "new\n", "zlast": "new\n"}
			l := merging(t, r.Head(), snapshot(t, r, dirty, arriving))
			l.Dirty = dirty
			r.Write(files{"same": "new\n", "other": "mine\n"})
			r.Git("add", "other")
			r.Git("config", "filter.torn.smudge", ".git/smudge")
			r.Git("config", "filter.torn.clean", "cat")
			r.Git("config", "filter.torn.required", "true")
			r.Write(obstacle)
			before := userState(r)

			refused(t, errOf(p.Land(t.Context(), l)), name)
			equal(t, userState(r)[1:], before[1:])
			for file := range obstacle {
				check(os.Remove(filepath.Join(r.Dir, file)))
			}
			// This is now the person's edit, although it is the start of what lands.
			r.Write(files{"a": "ol"})
			refused(t, errOf(p.Land(t.Context(), l)), "work on a in")
			r.Git("checkout", "a")
			must(p.Land(t.Context(), l))
			holds(t, r, "main", l, l.Base)
		})
	}
}

// On a full disk, the undoing fails too.
func TestAnUnfinishedMergeIsMendedLater(t *testing.T) {
	r, p := start(t, files{"empty": "old\n", "gone": "old\n", "mine": "old\n"})
	l := merging(t, r.Head(), snapshot(t, r, "HEAD", files{"empty": "new\n", "gone": "new\n", "half": "one\ntwo\n", "mine": "new\n"}))
	r.Write(files{"empty": "", "half": "one\n", "mine": "ne"})
	check(os.Remove(filepath.Join(r.Dir, "gone")))
	check(markMerge(filepath.Join(l.Scratch, "merging"), l.Commit))
	check(os.Chtimes(filepath.Join(r.Dir, "mine"), time.Time{}, time.Now().Add(time.Minute)))

	refused(t, errOf(p.Land(t.Context(), l)), "work on mine in")
	equal(t, r.Git("status", "--porcelain"), " M mine")
}
