package loop

import (
	"testing"

	"github.com/rondo/rondo/internal/spec"
)

var lost = Result{End: EndLost, Error: "the worker mac fell silent", Usage: spec.Usage{Tokens: 5}}

func TestAPreparationOutlastsItsWorkers(t *testing.T) {
	b := draft(t, goalSpec()).send(Prepare{Origin: baseSealing.Origin})
	b.end(StepPrepare, lost).end(StepPrepare, snapshot("tests"))
	b.send(Sealed{About: b.at(StepSeal), Sealing: baseSealing}).end(StepBaseline, lost).round(StepBaseline, false)
	if b.Reason != ReasonPrepared {
		t.Errorf("%+v", b.View())
	}
}

func TestALostStepOfARun(t *testing.T) {
	t.Run("runs again, and only its cost counts", func(t *testing.T) {
		d := saved(t, func(s *spec.Spec) { s.If = "true" }).wake(0).fetch("tip")
		d.end(StepGate, Result{End: EndLost}).end(StepGate, Result{Checks: []CheckResult{{Passed: true}}})
		d.send(Report{About: d.at(StepRun), Outcome: OutcomeFailed, Summary: "Stale"}).end(StepRun, lost)
		d.end(StepRun, Result{Reply: "Fresh", Usage: spec.Usage{Tokens: 2}}).history("completed", "")
		if run := d.runs[1]; run.Summary != "Fresh" || run.Tokens != 7 {
			t.Errorf("%+v", run)
		}
	})
	t.Run("not for ever", func(t *testing.T) {
		d := saved(t).wake(0).fetch("tip")
		for range maxLosses {
			d.end(StepRun, lost)
		}
		d.history("failed", "failed").says(d.runs[1].Error, "fell silent")
	})
	t.Run("not past its budget", func(t *testing.T) {
		d := saved(t, func(s *spec.Spec) { s.MaxTokens = new(int64(5)) }).run(lost)
		d.history("failed", "failed").says(d.runs[1].Error, "budget")
	})
	t.Run("not once it is stopped", func(t *testing.T) {
		saved(t).wake(0).fetch("tip").send(Stop{}).end(StepRun, lost).history("stopped", "")
	})
}
