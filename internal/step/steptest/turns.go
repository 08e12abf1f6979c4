package steptest

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
)

var turnCases = []testCase{
	{"a build is saved under its ref, and the next sees it as a commit", func(l *Loop) {
		s := l.Turn(spec.RoleBuild, `echo 42 > answer.txt; echo new > new.txt; echo "$RONDO_ROLE $RONDO_ITERATION: $(cat)"`)
		s.Turn.Number = 7
		out := l.Do(s, loop.EndFinished)
		l.Equal("reply", out.Reply, "build 7: Make the answer 42.")
		l.Equal("changes", l.Changed(out.Commit), "answer.txt new.txt")
		l.Equal("ref", l.Project.Git("log", "-1", "--format=%H %T %P %s", s.Turn.Ref),
			fmt.Sprint(out.Commit, " ", out.Tree, " ", s.Commit, " feat: build"))
		next := l.Build(`git log -1 --format=%s; git status --porcelain`)
		l.Equal("what the next build sees", next.Reply, "feat: build")
		l.Equal("a build that changes nothing", next.Commit+next.Tree, out.Commit+out.Tree)
	}},
	{"a build can start from an earlier commit", func(l *Loop) {
		l.Build(`echo 1 > answer.txt; touch extra`)
		l.Base.Commit = l.Base.Root
		l.Equal("commit", l.Build(`grep -qx 0 answer.txt && test ! -e extra`).Commit, l.Base.Root)
	}},
	{"the person's repository is never touched", func(l *Loop) {
		l.Project.Write(gittest.Files{"answer.txt": "mine\n"})
		state := func() string {
			return l.Project.Git("status", "--porcelain=v2", "--branch", "--show-stash") + l.Project.Git("worktree", "list") +
				l.Project.Read(".git/config") + l.Project.Read("answer.txt")
		}
		before, line := state(), fmt.Sprintf(`echo 42 > answer.txt; ! echo x >> %[1]q/answer.txt && ! echo x >> %[1]q/.git/config`, l.Project.Dir)
		l.Build(line)
		l.Expect(l.Round(line), true)
		l.Equal("state", state(), before)
	}},
	{"notes outlive a step and are never committed", func(l *Loop) {
		s := l.Turn(spec.RoleBuild, `echo two >> .rondo/PROGRESS.md`)
		s.Turn.Notes = "one\n"
		out := l.Do(s, loop.EndFinished)
		l.Equal("notes", *out.Notes, "one\ntwo\n")
		l.Equal("commit", out.Commit, s.Commit)
		l.Equal("unchanged notes", l.Build(`:`).Notes, nil)

		s = l.Turn(spec.RoleRun, `test ! -e .rondo/PROGRESS.md && mkdir -p .rondo && echo x > .rondo/MEMORY.md`)
		s.Turn.NotesFile = ""
		out = l.Do(s, loop.EndFinished)
		l.Equal("with notes off", fmt.Sprint(out.Notes, out.Commit), fmt.Sprint(nil, s.Commit))
	}},
	{"trouble with the notes does not fail the step", func(l *Loop) {
		out := l.Build(`head -c 1000000 /dev/zero | tr '\0' x > .rondo/PROGRESS.md`)
		l.Equal("size", len(*out.Notes), step.MaxNotes)
		l.Holds("dropped", fmt.Sprint(out.Dropped), step.ProgressFile)
		for _, swap := range []string{"mkfifo", "ln -s /etc/passwd"} {
			out = l.Build(`rm .rondo/PROGRESS.md && ` + swap + ` .rondo/PROGRESS.md`)
			l.Equal("notes", out.Notes, nil)
			l.Holds("dropped", fmt.Sprint(out.Dropped), step.ProgressFile)
		}
	}},
	{"work is saved however the turn ends", func(l *Loop) {
		out := l.Do(l.Turn(spec.RoleBuild, `touch failed; echo broken >&2; exit 3`), loop.EndFailed)
		l.Holds("error", out.Error, "broken")

		s := l.Turn(spec.RoleBuild, `trap 'exit 0' TERM; touch stopped; echo ready; sleep 600 & wait`)
		l.DoUntil(l.Context(), s, loop.EndStopped, func() { l.Executor.Cancel(s.ID) })

		s = l.Turn(spec.RoleBuild, `touch timed-out; sleep 600`)
		s.Turn.Time = 2 * time.Second
		l.Do(s, loop.EndTimedOut)
		l.Equal("changes", l.Changed(l.Base.Commit), "failed stopped timed-out")
	}},
	{"a step that is cancelled first never starts", func(l *Loop) {
		s := l.Turn(spec.RoleBuild, `touch ran`)
		l.Executor.Cancel(s.ID)
		l.Do(s, loop.EndStopped)
		l.Equal("commit", l.Build(`test ! -e ran`).Commit, s.Commit)
	}},
	{"a step to rejoin is never started", func(l *Loop) {
		before := l.Build(`touch earlier; echo stale > .rondo/PROGRESS.md`)
		s := l.Turn(spec.RoleBuild, `touch ran`)
		s.Rejoin = true
		l.Equal("notes", l.Do(s, loop.EndInterrupted).Notes, nil)
		l.Equal("commit", l.Build(`test ! -e ran`).Commit, before.Commit)
	}},
	{"an unknown agent is unavailable", func(l *Loop) {
		s := l.Turn(spec.RoleBuild, "")
		s.Turn.Profile.Agent = "nobody"
		l.Holds("error", l.Do(s, loop.EndUnavailable).Error, "cmd:COMMAND")
	}},
	{"a leftover process is gone before the snapshot", func(l *Loop) {
		out := l.Build(`echo 0 > count
			setsid sh -c 'while :; do date +%N > count; done' & echo $!
			(sleep 600 & echo $!)`)
		l.Gone(out.Reply)
		l.Equal("the next snapshot", l.Build(`:`).Commit, out.Commit)
	}},
	{"a long prompt and a flood of output", func(l *Loop) {
		s := l.Turn(spec.RoleBuild, `head -c 3000000 /dev/zero | tr '\0' x; echo; wc -c | tr -d ' '`)
		s.Turn.Prompt = strings.Repeat("p", 300_000)
		out := l.Do(s, loop.EndFinished)
		l.Holds("reply", out.Reply, "\n300000")
		l.Equal("reply is bounded", len(out.Reply) < 1<<20, true)
	}},
	{"two steps never share a workspace", func(l *Loop) {
		var both sync.WaitGroup
		for range 2 {
			s := l.Turn(spec.RoleRun, `mkdir -p ignored && mkdir ignored/busy && git status && rmdir ignored/busy`)
			both.Go(func() { l.Do(s, loop.EndFinished) })
		}
		both.Wait()
	}},
	{"a run's edits and stray commits are kept, and the next starts clean", func(l *Loop) {
		out := l.Do(l.Turn(spec.RoleRun, `git checkout -q --detach && touch aside && git add aside &&
			git -c user.name=A -c user.email=a@example.com commit -qm aside && git branch side && git checkout -q HEAD^ &&
			echo edit > answer.txt && touch untracked`), loop.EndFinished)
		l.Equal("changes", l.Changed(out.Commit), "answer.txt untracked")
		l.Equal("the next run", l.Do(l.Turn(spec.RoleRun, `grep -qx 0 answer.txt && test ! -e untracked`), loop.EndFinished).Commit, l.Base.Root)
		l.Holds("kept files", l.Project.Git("log", "--glob=refs/rondo", "--name-only", "--format="), "aside")
	}},
	{"read-only can write its memory and nothing else", func(l *Loop) {
		l.Base.Permission, l.Base.Setup = spec.ReadOnly, []string{"mkdir -p ignored"}
		s := l.Turn(spec.RoleRun, `test -d ignored && ! touch new && ! echo 1 > answer.txt && echo kept > .rondo/MEMORY.md`)
		s.Turn.NotesFile = step.MemoryFile
		out := l.Do(s, loop.EndFinished)
		l.Equal("memory and commit", *out.Notes+out.Commit, "kept\n"+s.Commit)
	}},
	{"builds are set up once, and install again when the lockfile changes", func(l *Loop) {
		l.Project.Commit("Add a lockfile", gittest.Files{"lock": "1", ".env": "copied\n"})
		l.Restart()
		l.Base.Copy = []string{".env"}
		l.Base.Installs = []loop.Install{{Run: "mkdir -p ignored; echo install >> ignored/log", Lockfile: "lock"}}
		l.Base.Setup = []string{"cat .env >> ignored/log"}
		const show = `echo $(cat ignored/log); `
		l.Equal("first", l.Build(show+`touch new`).Reply, "install copied")
		l.Equal("second", l.Build(show+`echo 2 > lock`).Reply, "install copied")
		l.Equal("with a new lockfile", l.Build(show+`rm -r ignored`).Reply, "install copied install")
		l.Equal("with its files removed", l.Build(show).Reply, "install copied")
	}},
	{"what setup wrote is not the agent's work", func(l *Loop) {
		l.Base.Setup = []string{"date +%N > generated; echo setup >> .gitignore"}
		l.Equal("an idle build", l.Build(`test -s generated`).Commit, l.Base.Root)
		out := l.Build(`test -s generated && echo 42 > answer.txt`)
		l.Equal("changes", l.Changed(out.Commit), "answer.txt")
		l.Equal("tree", out.Tree, l.Project.Git("rev-parse", out.Commit+"^{tree}"))
	}},
	{"a failed setup stops a run and not a build", func(l *Loop) {
		l.Base.Setup = []string{"echo no database; exit 4"}
		out := l.Do(l.Turn(spec.RoleRun, `touch ran`), loop.EndSetup)
		l.Holds("failure", out.SetupFailure.Extract, "no database")
		l.Equal("changes", l.Changed(l.Build(`touch built`).Commit), "built")
	}},
	{"every run is set up", func(l *Loop) {
		l.Base.Setup = []string{"mkdir -p ignored; printf x >> ignored/log"}
		l.Do(l.Turn(spec.RoleRun, `:`), loop.EndFinished)
		l.Equal("log", l.Do(l.Turn(spec.RoleRun, `cat ignored/log`), loop.EndFinished).Reply, "xx")
	}},
	{"secrets are masked in all that leaves a step", func(l *Loop) {
		const value = "hunter2-hunter2"
		l.Base.Vars = []string{"DB_PASSWORD=" + value}
		s := l.Turn(spec.RoleBuild, `printf hunter2-; echo noise >&2; echo hunter2 "$RONDO_TOKEN" | tee .rondo/PROGRESS.md
			echo "$DB_PASSWORD" | tee -a .rondo/PROGRESS.md >&2; exit 1`)
		out := l.Do(s, loop.EndFailed)
		l.Equal("reply", out.Reply, "[secret] [secret]")
		l.Equal("notes", *out.Notes, "hunter2 [secret]\n[secret]\n")
		round := l.Expect(l.Round(`echo "is $DB_PASSWORD"; exit 1`), false)
		l.Holds("extract", round.Checks[0].Extract, "is [secret]")
		for _, text := range []string{out.Log, out.Error, round.Log} {
			l.Lacks("output", text, value)
			l.Lacks("output", text, s.Token)
		}
	}},
}
