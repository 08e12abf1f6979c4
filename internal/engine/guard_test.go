package engine_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/transcript"
)

// executorFunc is an executor whose steps end at once.
type executorFunc func(step.Step) loop.Result

func (executorFunc) Cancel(string) {}
func (executorFunc) Rest(string)   {}

func (executorFunc) Snapshot(context.Context, string) (loop.Result, error) {
	return loop.Result{}, errors.ErrUnsupported
}

func (f executorFunc) Run(_ context.Context, s step.Step, _ transcript.Sink) (loop.Result, error) {
	return f(s), nil
}

func redRound(s step.Step) loop.Result {
	return loop.Result{End: loop.EndFinished, Checks: []loop.CheckResult{{ID: s.Round.Checks[0].ID, Exit: 1}}}
}

func guardSpec(name string) spec.Spec {
	s := lookSpec(name, "manual", "UTC")
	s.Check = []spec.Command{{Run: "true"}}
	return s
}

func (o *testServer) create(spec spec.Spec) ops.Ref {
	o.t.Helper()
	made, err := o.Create(o.t.Context(), loop.Owner, ops.Creation{Dir: o.project, Spec: spec})
	if err != nil {
		o.t.Fatal(err)
	}
	return ops.Ref{Name: made.View.ID}
}

// runNow runs a scheduled loop to the end of its run, and returns the loop as it is then.
func (o *testServer) runNow(ref ops.Ref) loop.Loop {
	o.t.Helper()
	if _, err := o.Send(ref, ops.Caller{}, loop.Start{}); err != nil {
		o.t.Fatal(err)
	}
	synctest.Wait()
	return o.engine.Handle(ref.Name).Loop()
}

func TestAGuardKnowsItsRepairAfterACrash(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		o := startServer(t, executorFunc(redRound), repo.Dir, "queue: {auto: false}")
		ref := o.create(guardSpec("keep"))
		guard := o.runNow(ref)
		if len(guard.Children) != 1 {
			t.Fatalf("it has the children %+v after %+v", guard.Children, guard.Scheduled.Last)
		}
		repair := o.engine.Handle(guard.Children[0].ID).Loop()
		if repair.Parent != guard.ID || !repair.Spec.IfRed {
			t.Errorf("the repair is %+v", repair)
		}
		childrenAfter := func(crash func(tx *store.Tx)) []loop.Child {
			o.shutDown()
			if err := o.Machine.Store.Write(crash); err != nil {
				t.Fatal(err)
			}
			o.boot()
			return o.engine.Handle(guard.ID).Loop().Children
		}

		// A store of format 4 is like this too, once it has been migrated.
		guard.Children = nil
		if got := childrenAfter(func(tx *store.Tx) { tx.PutLoop(guard) }); len(got) != 1 || got[0] != repair.AsChild() {
			t.Errorf("after a crash between making the repair and telling the guard: %+v", got)
		}
		if got := childrenAfter(func(tx *store.Tx) { tx.DeleteLoop(repair.ID) }); len(got) != 0 {
			t.Errorf("after a crash between removing the repair and telling the guard: %+v", got)
		}
	})
}

func TestAGuardThatIsEditedDuringItsFetchStillFindsTheCommit(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		o := startServer(t, executorFunc(func(s step.Step) loop.Result {
			r := redRound(s)
			r.Checks[0].Passed = s.Round.Checks[0].Run == "true" && strings.HasSuffix(s.ID, "round-1")
			return r
		}), repo.Dir, "queue: {auto: false}")
		ref := o.create(guardSpec("keep"))
		edited := o.runNow(ref).Spec
		edited.Check = []spec.Command{{Run: "false"}}
		// The fetch has several runs of git ahead of it, so the edit comes first.
		for _, event := range []loop.Event{loop.Start{}, loop.Edit{Spec: edited}} {
			if _, err := o.Send(ref, ops.Caller{}, event); err != nil {
				t.Fatal(err)
			}
		}
		synctest.Wait()
		run := o.engine.Handle(ref.Name).Loop().Scheduled.Last
		if run.Status == loop.RunSkipped {
			t.Skip("the fetch ended before the edit")
		}
		if run.Outcome != loop.OutcomeAttention || !strings.Contains(run.Summary, repo.Head()) {
			t.Errorf("%+v", run)
		}
	})
}
