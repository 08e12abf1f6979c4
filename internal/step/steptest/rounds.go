package steptest

import (
	"strings"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
)

var roundCases = []testCase{
	{"a round runs on its commit, whatever the agent says", func(l *Loop) {
		s := l.Round("sh tests/check.sh", "false | tail -1", "no-such-program")
		s.Round.WarmUp = true
		l.Equal("exit", l.Expect(s, false, false, false).Checks[2].Exit, loop.ExitNotFound)
		l.Build(`echo All tests pass.`)
		l.Expect(l.Round("sh tests/check.sh"), false)
		l.Build(`echo 42 > answer.txt`)
		l.Expect(l.Round("sh tests/check.sh"), true)
	}},
	{"a check has the step's variables and none of an agent's", func(l *Loop) {
		l.Base.Vars = []string{"DESTINATION=phone"}
		s := l.Round(`test "$DESTINATION" = phone`, `test -z "$RONDO_TOKEN$RONDO_ROLE$RONDO_SERVER"`, `touch "$TMPDIR/x"`)
		s.Token = "a-round's-token"
		l.Expect(s, true, true, true)
	}},
	{"the warm tree keeps only ignored files, and a clean one nothing", func(l *Loop) {
		l.Expect(l.Round(`mkdir ignored; touch ignored/cache stray; echo 42 > answer.txt`), true)
		l.Expect(l.Round("test -e ignored/cache", "test -e stray", "sh tests/check.sh"), true, false, false)
		s := l.Round("test -e ignored/cache")
		s.Round.Clean = true
		l.Expect(s, false)
	}},
	{"a round is always set up, and installs when it must", func(l *Loop) {
		l.Project.Commit("Add a lockfile", gittest.Files{"lock": "1"})
		l.Restart()
		l.Base.Installs = []loop.Install{{Run: "mkdir -p ignored; printf i >> ignored/log", Lockfile: "lock"}}
		l.Base.Setup = []string{"printf s >> ignored/log"}
		l.Expect(l.Round("grep -x is ignored/log"), true)
		l.Expect(l.Round("grep -x iss ignored/log"), true)
		l.Build(`echo 2 > lock`)
		l.Expect(l.Round("grep -x issis ignored/log"), true)
		s := l.Round("grep -x is ignored/log")
		s.Round.Clean = true
		l.Expect(s, true)
	}},
	{"after a failed setup step no check runs", func(l *Loop) {
		l.Base.Setup = []string{"true", "exit 5"}
		l.Equal("exit", l.Expect(l.Round("true")).SetupFailure.Exit, 5)
	}},
	{"a gate runs once and gives its output", func(l *Loop) {
		s := l.Round(`echo "$((6 * 7)) new"; exit 1`)
		s.Round.Gate = true
		out := l.Expect(s, false)
		l.Equal("extract", out.Checks[0].Extract, "42 new")
		l.Equal("rerun", out.Checks[0].Reran, false)
	}},
	{"a cancelled round has no result and leaves no process", func(l *Loop) {
		s := l.Round(`setsid sleep 600 & echo "$((0))pid $! ready"; wait`)
		out := l.DoUntil(l.Context(), s, loop.EndStopped, func() { l.Executor.Cancel(s.ID) })
		l.Equal("checks", len(out.Checks), 0)
		_, rest, _ := strings.Cut(out.Log, "0pid ")
		pid, _, _ := strings.Cut(rest, " ")
		l.Gone(pid)
	}},
}
