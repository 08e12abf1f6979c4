// Package steptest is the conformance suite that every step.Executor must pass.
// Its agents are shell lines. The test binary's TestMain must call gittest.Isolate.
package steptest

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

// Open returns an executor for one test, whose steps run on this machine and
// keep their state in the given home.
type Open func(t *testing.T, h home.Home) step.Executor

// Run runs the suite.
func Run(t *testing.T, open Open) {
	for _, cases := range [][]testCase{turnCases, sealCases, roundCases} {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				c.run(New(t, open))
			})
		}
	}
}

type testCase struct {
	name string
	run  func(*Loop)
}

// Loop stands in for the engine: it makes the steps of one loop and runs them.
// Its methods fail the test on any error.
type Loop struct {
	*testing.T
	Executor step.Executor
	Home     home.Home
	Project  *gittest.Repo
	// Base is what each new step starts as. A build moves its Commit on.
	Base step.Step

	steps atomic.Int64
}

var loops atomic.Int64

// New returns a loop on a small project, whose check "sh tests/check.sh" passes
// once answer.txt holds 42.
func New(t *testing.T, open Open) *Loop {
	machinetest.Sandbox(t)
	l := &Loop{T: t, Home: home.At(t.TempDir()), Project: gittest.New(t, gittest.Files{
		".gitignore":     "/ignored/\n.env\n",
		"answer.txt":     "0\n",
		"tests/check.sh": "# " + hiddenText + "\ngrep -qx 42 answer.txt\n",
	})}
	l.Base = step.Step{
		Loop: fmt.Sprint("loop", loops.Add(1)), Project: l.Project.Dir, Permission: spec.Edits, SetupTime: time.Minute,
		Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"},
	}
	l.Restart()
	l.Executor = open(t, l.Home)
	t.Cleanup(func() { l.Executor.Rest(l.Base.Loop) })
	return l
}

const hiddenText = "the walrus expects the answer to be forty-two"

// Restart makes the project's HEAD the loop's first commit.
func (l *Loop) Restart() {
	head := l.Project.Head()
	l.Base.Commit = head
	l.Base.Root = head
	l.Base.Seal.Originals = head
}

func (l *Loop) next() step.Step {
	s := l.Base
	s.ID = fmt.Sprint(s.Loop, ".", l.steps.Add(1))
	return s
}

// Turn returns the loop's next step, for an agent that is a shell script.
func (l *Loop) Turn(role spec.Role, script string) step.Step {
	s := l.next()
	s.Token = "token-of-" + s.ID
	s.Turn = &step.Turn{
		Role: role, Profile: spec.Profile{Agent: "cmd:" + script}, Prompt: "Make the answer 42.", Number: 1, Time: time.Minute,
		NotesFile: step.ProgressFile, Subject: "feat: build", Ref: "refs/rondo/" + s.Loop + "/" + s.ID,
	}
	return s
}

// Round returns the loop's next step, with these checks.
func (l *Loop) Round(lines ...string) step.Step {
	s := l.next()
	s.Round = &step.Round{}
	for i, line := range lines {
		s.Round.Checks = append(s.Round.Checks, check.Check{ID: i + 1, Command: spec.Command{Run: line, Timeout: spec.Duration(time.Minute)}})
	}
	return s
}

// Outcome is a step's result with the text of its entries.
type Outcome struct {
	loop.Result
	Log string
}

// Do runs a step, which must end as given.
func (l *Loop) Do(s step.Step, want loop.End) Outcome {
	l.Helper()
	return l.DoUntil(l.Context(), s, want, func() {})
}

// DoUntil is Do, and calls then once the step has printed a line ending in "ready".
func (l *Loop) DoUntil(ctx context.Context, s step.Step, want loop.End, then func()) Outcome {
	l.Helper()
	var (
		mu    sync.Mutex
		log   strings.Builder
		calls sync.WaitGroup
	)
	once := sync.OnceFunc(then)
	r, err := l.Executor.Run(ctx, s, func(e transcript.Entry) {
		mu.Lock()
		defer mu.Unlock()
		log.WriteString(e.Text)
		if e.Kind.Streams() && strings.HasSuffix(log.String(), "ready\n") {
			calls.Go(once)
		}
	})
	calls.Wait()
	if err != nil || r.End != want {
		l.Fatalf("step %s: %v, ended as %q (%s), want %q\n%.4000s", s.ID, err, r.End, r.Error, want, log.String())
	}
	if s.Turn != nil && s.Turn.Role == spec.RoleBuild && r.Commit != "" {
		l.Base.Commit = r.Commit
	}
	return Outcome{r, log.String()}
}

// Build runs a script as a build, which must finish.
func (l *Loop) Build(script string) Outcome {
	l.Helper()
	return l.Do(l.Turn(spec.RoleBuild, script), loop.EndFinished)
}

// Expect runs a round, whose checks must pass or fail as given.
func (l *Loop) Expect(s step.Step, passes ...bool) Outcome {
	l.Helper()
	out := l.Do(s, loop.EndFinished)
	var got []bool
	for _, c := range out.Checks {
		got = append(got, c.Passed)
	}
	l.Equal("passes, with the log\n"+out.Log, got, passes)
	return out
}

// Changed lists the paths in which a commit differs from the loop's first.
func (l *Loop) Changed(commit string) string {
	l.Helper()
	return strings.Join(strings.Fields(l.Project.Git("diff", "--name-only", l.Base.Root, commit)), " ")
}

// Equal compares two values as they print.
func (l *Loop) Equal(what string, got, want any) {
	l.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		l.Errorf("%s: got %.2000q, want %.2000q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// Lacks checks that a text does not hold another.
func (l *Loop) Lacks(what, text, unwanted string) {
	l.Helper()
	if strings.Contains(text, unwanted) {
		l.Errorf("%s holds %q:\n%.2000s", what, unwanted, text)
	}
}

// Holds checks that a text holds another.
func (l *Loop) Holds(what, text, wanted string) {
	l.Helper()
	if !strings.Contains(text, wanted) {
		l.Errorf("%s lacks %q:\n%.2000s", what, wanted, text)
	}
}

// Gone checks that the processes with these IDs have ended.
func (l *Loop) Gone(pids string) {
	l.Helper()
	if pids == "" {
		l.Error("no process was named")
	}
	for field := range strings.FieldsSeq(pids) {
		if pid, err := strconv.Atoi(field); err != nil || syscall.Kill(pid, 0) == nil {
			l.Errorf("process %s is still there", field)
		}
	}
}
