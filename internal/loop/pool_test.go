package loop

import "testing"

var lost = Result{End: EndLost, Error: "the worker mac fell silent", Usage: Usage{Tokens: 5}}

func TestAPreparationOutlastsItsWorkers(t *testing.T) {
	b := draft(t, goalSpec()).send(Prepare{Origin: baseSealing.Origin})
	b.end(ForPrepare, lost).end(ForPrepare, snapshot("tests"))
	b.send(Sealed{About: b.at(ForSeal), Sealing: baseSealing}).end(ForBaseline, lost).round(ForBaseline, false)
	if b.Reason != ReasonPrepared {
		t.Errorf("%+v", b.View())
	}
}

func TestALostStepOfARun(t *testing.T) {
	t.Run("runs again, and only its cost counts", func(t *testing.T) {
		d := saved(t, func(s *Spec) { s.If = "true" }).wake(0).fetch("tip")
		d.end(ForGate, Result{End: EndLost}).end(ForGate, Result{Checks: []CheckResult{{Passed: true}}})
		d.send(Report{About: d.at(ForRun), Outcome: OutcomeFailed, Summary: "Stale"}).end(ForRun, lost)
		d.end(ForRun, Result{Reply: "Fresh", Usage: Usage{Tokens: 2}}).history("completed", "")
		if run := d.runs[1]; run.Summary != "Fresh" || run.Tokens != 7 {
			t.Errorf("%+v", run)
		}
	})
	t.Run("not for ever", func(t *testing.T) {
		d := saved(t).wake(0).fetch("tip")
		for range maxLosses {
			d.end(ForRun, lost)
		}
		d.history("failed", "failed").says(d.runs[1].Error, "fell silent")
	})
	t.Run("not past its budget", func(t *testing.T) {
		d := saved(t, func(s *Spec) { s.MaxTokens = new(int64(5)) }).run(lost)
		d.history("failed", "failed").says(d.runs[1].Error, "budget")
	})
	t.Run("not once it is stopped", func(t *testing.T) {
		saved(t).wake(0).fetch("tip").send(Stop{}).end(ForRun, lost).history("stopped", "")
	})
}
