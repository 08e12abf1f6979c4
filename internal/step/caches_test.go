package step_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/workspace"
)

func TestWhatWasInstalledIntoTrimmedCachesIsInstalledAgain(t *testing.T) {
	l, local := newLoop(t)
	l.Base.Installs = []loop.Install{{Run: `mkdir -p "$GEM_HOME"; printf i >> "$GEM_HOME/gem"`, Lockfile: "answer.txt"}}
	const installedOnce = `grep -x i "$GEM_HOME/gem"`
	for range 2 {
		for range 2 {
			l.Expect(l.Round(installedOnce), true)
			l.Equal("reply", l.Build(installedOnce).Reply, "i")
		}
		local.Rest(l.Base.Loop)
		runner.TrimCaches(t.Context(), l.Home, 0, nil, func(dir string) { must(t, workspace.Remove(dir)) })
	}
}

func TestARoundsInstalledPackagesAreDeletedInTheBackground(t *testing.T) {
	l, local := newLoop(t)
	outside := t.TempDir()
	must(t, os.WriteFile(outside+"/theirs", nil, 0o600))
	l.Base.Installs = []loop.Install{{
		Run: "mkdir ignored ignored/dep; touch ignored/dep/index; chmod 500 ignored/dep; ln -s " + outside + " .env", Lockfile: "answer.txt",
	}}
	l.Expect(l.Round("touch ignored/dirt"), true)
	s := l.Round("test -e ignored/dep/index -a ! -e ignored/dirt")
	s.Round.Clean = true
	l.Expect(s, true)

	local.Rest(l.Base.Loop)
	// A child that was just forked has a copy of the lock until it starts its program.
	lock, err := proc.Hold(t.Context(), filepath.Join(l.Home.Trees(), l.Base.Loop, "check.lock"))
	must(t, err)
	time.AfterFunc(100*time.Millisecond, func() { lock.Close() })
	local.Shrink(l.Base.Loop)
	l.Equal("it is deleted", rondotest.Eventually(func() bool {
		if home.Exists(filepath.Join(l.Home.Trees(), l.Base.Loop, "check", "ignored")) {
			return false
		}
		left, err := os.ReadDir(l.Home.Trash())
		must(t, err)
		return len(left) == 0
	}), true)
	l.Equal("what a link led to is there", home.Exists(outside+"/theirs"), true)
	l.Expect(l.Round("test -e ignored/dep/index"), true)
}
