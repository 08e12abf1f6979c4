package loop

import "testing"

func (d *scheduleStory) finding() *scheduleStory {
	d.wake(0).fetch("tip")
	return d.send(Report{About: d.at(StepRun), Outcome: OutcomeAttention, Summary: "Look"}).end(StepRun, Result{})
}

func TestAFullInboxSkipsRunsAndDropsNothing(t *testing.T) {
	d := saved(t)
	for range MaxFindings {
		d.finding()
	}
	d.wake(0).wake(0)
	if last := d.runs[MaxFindings+2]; last.Status != RunSkipped || len(d.Alerts) != MaxFindings+1 || len(d.notices) != MaxFindings+1 {
		t.Fatalf("%d entries and %d notices after %+v", len(d.Alerts), len(d.notices), last)
	}
	d.send(Dismiss{Run: 2}).finding()
	if !d.Alerts.about(1) || d.Alerts.about(2) || !d.Alerts.about(MaxFindings+3) {
		t.Errorf("%+v", d.Alerts)
	}
}

func TestDismissingAllSparesWhatWasNotSeen(t *testing.T) {
	d := saved(t).finding().finding().finding().send(Dismiss{Through: 2})
	if len(d.Alerts) != 1 || !d.Alerts.about(3) {
		t.Errorf("%+v", d.Alerts)
	}
}

func TestALoopThatPausedItselfKeepsItsReason(t *testing.T) {
	failure := Result{End: EndLogin, Error: "signed out"}
	d := saved(t).finding().run(failure).run(failure).run(failure)
	if v := d.View(); v.Alert.Kind != AlertPaused || len(v.Alerts) != 2 {
		t.Fatalf("%+v", v.Alerts)
	}
	v := d.send(Dismiss{}).send(Pause{}).View()
	d.says(v.Cause, "signed out")
	if v.NeedsPerson || v.Reason != ReasonLogin {
		t.Errorf("%+v", v)
	}
}
