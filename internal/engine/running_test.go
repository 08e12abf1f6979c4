package engine_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/step"
)

func TestAPanicFailsOnlyItsStep(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"n": "base"})
	synctest.Test(t, func(t *testing.T) {
		o := startServer(t, executorFunc(func(s step.Step) loop.Result {
			if s.Round != nil {
				return redRound(s)
			}
			if s.Turn.Number == 1 {
				panic("in the executor")
			}
			return loop.Result{End: loop.EndFinished}
		}), repo.Dir, "")
		o.shutDown()
		o.load()
		o.engine.Start(nil) // With no spawner, the server's step that starts a repair panics.

		task := o.create(lookSpec("look", "manual", "UTC"))
		for ref, cause := range map[ops.Ref]string{task: "in the executor", o.create(guardSpec("keep")): "nil pointer"} {
			run := o.runNow(ref).Scheduled.Last
			history, err := o.History(t.Context(), ref)
			if err != nil {
				t.Fatal(err)
			}
			recorded := history.Steps[len(history.Steps)-1].Result.Error
			if run.Status != loop.RunFailed || !strings.Contains(run.Error, cause) || !strings.Contains(recorded, cause) {
				t.Errorf("the run is %+v, and its last step says %q", run, recorded)
			}
		}
		if run := o.runNow(task).Scheduled.Last; run.Status != loop.RunCompleted {
			t.Errorf("the next run is %+v", run)
		}
	})
}
