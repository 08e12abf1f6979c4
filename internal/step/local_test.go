package step_test

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/step/steptest"
	"github.com/rondo/rondo/internal/transcript"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		serve(home.At(os.Args[2]))
	}
	if len(os.Args) == 2 && os.Args[1] == "mcp" {
		serveTools()
	}
	os.Exit(m.Run())
}

// serve plays a server that is about to be killed: it runs the step on its
// input, and prints what that says.
func serve(h home.Home) {
	var s step.Step
	if gob.NewDecoder(os.Stdin).Decode(&s) == nil {
		_, _ = step.NewLocal(h, address).Run(context.Background(), s, func(e transcript.Entry) {
			if e.Kind.Streams() {
				fmt.Print(e.Text)
			}
		})
	}
	os.Exit(1)
}

const address = "unix:/nowhere"

func open(t *testing.T, h home.Home) step.Executor {
	local := step.NewLocal(h, address)
	t.Cleanup(local.Close)
	return local
}

func newLoop(t *testing.T) (*steptest.Loop, *step.Local) {
	t.Parallel()
	l := steptest.New(t, open)
	return l, l.Executor.(*step.Local)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConformance(t *testing.T) { steptest.Run(t, open) }

// crash runs a step in another process, kills that once the step has printed a
// word, and returns the word.
func crash(l *steptest.Loop, s step.Step) (word string) {
	l.Executor.Rest(s.Loop)
	server := exec.Command(os.Args[0], "serve", l.Home.Dir)
	in, err := server.StdinPipe()
	must(l.T, err)
	out, err := server.StdoutPipe()
	must(l.T, err)
	must(l.T, server.Start())
	must(l.T, gob.NewEncoder(in).Encode(s))
	_, err = fmt.Fscan(out, &word)
	must(l.T, server.Process.Kill())
	_, _ = io.Copy(io.Discard, out)
	_ = server.Wait()
	must(l.T, err)
	return word
}

func TestRejoinSavesWhatAKilledServersAgentLeft(t *testing.T) {
	l, _ := newLoop(t)
	l.Base.Seal.Hidden, l.Base.Setup = []string{"tests/"}, []string{"touch generated"}
	s := l.Turn(spec.RoleBuild, `trap 'touch dying; exit' TERM; touch early; echo tried > .rondo/PROGRESS.md
		setsid sleep 600 & echo $!; wait`)
	pid := crash(l, s)
	s.Rejoin = true
	for range 2 {
		out := l.Do(s, loop.EndInterrupted)
		l.Gone(pid)
		l.Equal("changes", l.Changed(out.Commit), "dying early")
		l.Equal("notes", *out.Notes, "tried\n")
	}
}

func TestRejoinTakesAHalfMadeWorkspaceForNoWork(t *testing.T) {
	l, _ := newLoop(t)
	l.Base.Setup = []string{"rm answer.txt; echo $$; sleep 600"}
	s := l.Turn(spec.RoleBuild, `:`)
	pid := crash(l, s)
	s.Rejoin = true
	l.Equal("commit", l.Do(s, loop.EndInterrupted).Commit, s.Commit)
	l.Gone(pid)
	l.Base.Setup = nil
	l.Equal("the next build", l.Build(`test -e answer.txt`).Commit, s.Commit)
}

func TestAServerThatGoesAwaySavesTheStep(t *testing.T) {
	l, _ := newLoop(t)
	ctx, leave := context.WithCancel(t.Context())
	out := l.DoUntil(ctx, l.Turn(spec.RoleBuild, `touch partial; echo ready; sleep 600`), loop.EndInterrupted, leave)
	l.Equal("changes", l.Changed(out.Commit), "partial")
}

func TestWorkThatCouldNotBeSavedIsTakenUpAgain(t *testing.T) {
	l, local := newLoop(t)
	s := l.Turn(spec.RoleBuild, `touch precious; echo learned > .rondo/PROGRESS.md`)
	// A ref below this one makes git refuse it, even to root.
	l.Project.Git("update-ref", s.Turn.Ref+"/in-the-way", s.Commit)
	r, err := local.Run(t.Context(), s, func(transcript.Entry) {})
	if err == nil || r.Commit != "" || *r.Notes != "learned\n" {
		t.Fatalf("got %+v, %v", r, err)
	}
	local.Rest(s.Loop)
	l.Equal("changes", l.Changed(l.Build(`touch more`).Commit), "more precious")
}

func TestCommandsGetThePersonsEnvironment(t *testing.T) {
	l, _ := newLoop(t)
	l.Base.Env = append(l.Base.Env, "MINE=yes", "GIT_DIR=/elsewhere", "CLAUDECODE=1", "RONDO_TOKEN=the-owner's", "RONDO_HOME=/state")
	const personal = `test "$MINE$GIT_DIR$CLAUDECODE$RONDO_HOME" = yes`
	l.Expect(l.Round(personal, `test -z "$RONDO_TOKEN"`), true, true)
	out := l.Build(personal + ` && echo "${PATH%%:*} $RONDO_SERVER ${RONDO_TOKEN%%-*}"`)
	l.Equal("reply", out.Reply, l.Home.Bin()+" "+address+" token")
}

func TestADiscardedLoopIsDeletedInTheBackground(t *testing.T) {
	l, local := newLoop(t)
	l.Do(l.Turn(spec.RoleRun, `mkdir -p ignored/sub; chmod 500 ignored`), loop.EndFinished)
	must(t, local.Discard(l.Base.Loop))
	left, _ := os.ReadDir(l.Home.Trees())
	l.Equal("what is left", left, "[]")
	for deadline := time.Now().Add(time.Minute); home.Exists(filepath.Join(l.Home.Trash(), l.Base.Loop)); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it is still in the trash")
		}
	}
}

func TestALoopIsRemoved(t *testing.T) {
	l, local := newLoop(t)
	l.Do(l.Turn(spec.RoleRun, `touch by-run; mkdir -p ignored/sub; chmod 500 ignored`), loop.EndFinished)
	must(t, local.Remove(l.Base.Loop))
	left, _ := os.ReadDir(l.Home.Trees())
	l.Equal("what is left", left, "[]")
	for _, id := range []string{"", ".", "..", "a/b"} {
		if err := local.Remove(id); err == nil || !strings.Contains(err.Error(), "not the ID") {
			t.Errorf("Remove(%q) = %v", id, err)
		}
	}
}
