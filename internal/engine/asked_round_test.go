package engine_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/token"
	"github.com/rondo/rondo/internal/transcript"
)

// slowSuite is an executor whose checks take two minutes, and pass only on the work. Its builds last until they are let go.
type slowSuite struct {
	executorFunc
	work   loop.Result
	letGo  chan struct{}
	rounds atomic.Int32
}

func (x *slowSuite) Snapshot(context.Context, string) (loop.Result, error) { return x.work, nil }

func (x *slowSuite) Run(_ context.Context, s step.Step, _ transcript.Sink) (loop.Result, error) {
	switch {
	case s.Turn != nil:
		<-x.letGo
		return loop.Result{End: loop.EndFinished, Commit: x.work.Commit, Tree: x.work.Tree}, nil
	case s.Round.Originals:
		return loop.Result{End: loop.EndFinished}, nil
	case s.Commit != x.work.Commit:
		return loop.Result{End: loop.EndFinished, Checks: []loop.CheckResult{{ID: 1, Exit: 1}}}, nil
	}
	x.rounds.Add(1)
	time.Sleep(2 * time.Minute)
	return loop.Result{End: loop.EndFinished, Checks: []loop.CheckResult{{ID: 1, Passed: true}}}, nil
}

func TestASlowRoundThatABuilderAsksForRunsOnce(t *testing.T) {
	for name, want := range map[string][]ops.RoundState{
		"it waits to the end":    {ops.RoundRunning, ops.RoundRunning, ops.RoundPassed},
		"it ends its turn first": {ops.RoundRunning},
	} {
		t.Run(name, func(t *testing.T) {
			project := gittest.New(t, gittest.Files{"n": "base"})
			work := loop.Result{Commit: project.Commit("work", gittest.Files{"n": "work"}), Tree: project.Git("rev-parse", "HEAD^{tree}")}
			project.Git("reset", "--hard", "HEAD^")
			synctest.Test(t, func(t *testing.T) {
				suite := &slowSuite{work: work, letGo: make(chan struct{})}
				o := startServer(t, suite, project.Dir, "")
				settings := spec.Defaults(spec.KindGoal)
				settings.Text, settings.Agent, settings.Permission = "Work", "cmd:true", spec.Full
				settings.Check = []spec.Command{{Run: "slow"}}
				id := o.create(settings).Name
				synctest.Wait()

				var got []ops.RoundState
				for range want {
					round, err := o.AskRound(t.Context(), token.Claim{Loop: id, Step: "build-1"})
					if err != nil {
						t.Fatal(err)
					}
					got = append(got, round.State)
				}
				close(suite.letGo)
				time.Sleep(time.Hour)
				if l := o.engine.Handle(id).Loop(); !slices.Equal(got, want) || suite.rounds.Load() != 1 || l.State != loop.Review {
					t.Errorf("the answers were %v; after %d rounds the loop is %s: %s", got, suite.rounds.Load(), l.State, l.Detail)
				}
			})
		})
	}
}
