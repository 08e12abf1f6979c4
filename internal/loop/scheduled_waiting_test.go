package loop

import (
	"fmt"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

func daily(s *spec.Spec)   { s.Schedule = "daily 9:00" }
func oneTime(s *spec.Spec) { s.Schedule = "2027-01-04 09:00" }

// after asserts that the loop next wants to wake after a pause, and wakes it then.
func (d *scheduleStory) after(pause time.Duration) *scheduleStory {
	d.t.Helper()
	if got := d.NextWake().Sub(d.world.At); got != pause {
		d.t.Fatalf("it wakes in %s, want %s", got, pause)
	}
	d.world.At = d.NextWake()
	return d.send(Wake{})
}

func TestADueRunIsTriedAgainInAnOutage(t *testing.T) {
	down := Result{End: EndOutage, Error: "overloaded"}
	d := saved(t, daily).run(down)
	if v := d.View(); !v.Waits() || v.Reason != ReasonOutage || v.ResumeAt.Sub(d.world.At) != 5*time.Minute {
		t.Errorf("%+v", v)
	}
	d.after(5*time.Minute).fetch("tip").end(StepRun, Result{}).history("skipped completed", "")

	// Days of it neither pause the loop nor send a notice each.
	d = saved(t, daily)
	for range 4 {
		d.run(down)
		for _, minutes := range []time.Duration{5, 15, 30} {
			d.after(minutes*time.Minute).fetch("tip").end(StepRun, down)
		}
	}
	if d.runs[4].Status != RunFailed || d.State != Active || len(d.notices) != 1 || d.Alerts[0].Earlier != 3 {
		t.Errorf("%s, with the notices %+v and the inbox %+v", d.State, d.notices, d.Alerts)
	}

	// A loop that is due more often has its own times for tries.
	d = saved(t, func(s *spec.Spec) { s.Schedule = "every 5m" })
	d.run(down).run(down).run(down).run(down).history("skipped skipped skipped failed", "failed")

	saved(t, oneTime).run(down).history("skipped", "").after(5*time.Minute).history("skipped running", "")
}

func TestWhatIsNotTriedAgain(t *testing.T) {
	down := Result{End: EndOutage}
	for name, d := range map[string]*scheduleStory{
		"work was done":  saved(t, oneTime).run(Result{End: EndOutage, Usage: spec.Usage{Tokens: 1}}).history("failed", "failed"),
		"a run by hand":  saved(t, oneTime).send(Pause{}).send(Start{}).fetch("tip").end(StepRun, down).history("failed", "failed"),
		"stopped":        saved(t, oneTime).run(down).send(Stop{}),
		"paused":         saved(t, oneTime).run(down).send(Pause{}),
		"done by hand":   saved(t, oneTime).run(down).send(Start{}).fetch("tip").end(StepRun, Result{}),
		"a gate, online": saved(t, oneTime, func(s *spec.Spec) { s.If = "x" }).wake(0).fetch("tip").end(StepGate, gateExits(1)),
	} {
		if !d.NextWake().IsZero() {
			t.Errorf("%s: it wakes at %s", name, d.NextWake())
		}
	}
}

func gateExits(code int) Result { return Result{Checks: []CheckResult{{Exit: code}}} }

func TestARunWithoutTheNetworkIsTriedAgain(t *testing.T) {
	offline := func(d *scheduleStory) *scheduleStory {
		return d.send(Fetched{About: d.at(StepFetch), News: News{To: "tip", Offline: true}})
	}
	d := offline(saved(t, daily, func(s *spec.Spec) { s.If = "gh pr list" }).wake(0)).end(StepGate, gateExits(2))
	offline(d.after(5*time.Minute)).end(StepGate, gateExits(gateSaysNo)).after(15*time.Minute).history("skipped skipped running", "")

	d = offline(saved(t, daily).wake(0)).end(StepRun, Result{End: EndSetup, SetupFailure: &CheckResult{Run: "npm ci"}})
	d.after(5*time.Minute).history("skipped running", "")

	d = saved(t, daily, func(s *spec.Spec) { s.IfChanged = true }).run(Result{})
	offline(d.wake(0)).after(5 * time.Minute).fetch("moved").at(StepRun)
}

func TestAOneTimeRunWaitsForTheReset(t *testing.T) {
	limit := Result{End: EndUsageLimit, ResetAt: time.Date(2027, 1, 4, 14, 0, 0, 0, time.UTC)}
	saved(t, oneTime).run(limit).after(5*time.Hour).fetch("tip").end(StepRun, Result{}).history("skipped completed", "")
	saved(t, oneTime).run(limit).send(Resume{}).after(0).history("skipped running", "")
	saved(t, daily).run(limit).after(24 * time.Hour)

	d := saved(t, oneTime)
	d.world.Limits["claude"] = limit.ResetAt
	d.wake(0).after(5*time.Hour).history("skipped running", "")

	// A task that uses up a whole limit is not repeated without end.
	limit.Usage.Tokens = 1
	d = saved(t, oneTime).run(limit).after(5*time.Hour).fetch("tip").end(StepRun, limit).history("failed failed", "failed failed")
	if !d.NextWake().IsZero() {
		t.Errorf("it wakes at %s", d.NextWake())
	}
}

func TestADueRunWaitsForASlot(t *testing.T) {
	waiting := func(change ...func(*spec.Spec)) *scheduleStory {
		d := saved(t, change...)
		d.world.FreeSlots = 0
		return d.wake(0).send(Wake{}).history("", "")
	}
	d := waiting(daily)
	d.says(fmt.Sprint(d.try(Start{})), "too many")
	d.world.At = d.world.At.Add(59 * time.Minute)
	d.world.FreeSlots = 1
	d.send(Wake{}).history("running", "")

	waiting(daily).after(time.Hour).history("skipped", "missed").after(23 * time.Hour)
	waiting(oneTime).after(time.Hour).history("skipped", "missed")
	d = waiting(func(s *spec.Spec) { s.Schedule = "every 10m" })
	d.after(10*time.Minute).after(10*time.Minute).history("skipped skipped", "missed")
	if !d.WaitsForSlot() || d.Alerts[0].Earlier != 1 {
		t.Errorf("%+v", d.View())
	}
}

func TestARunFallsBack(t *testing.T) {
	withCodex := func(s *spec.Spec) { s.Fallback = []string{"codex"} }
	limit := Result{End: EndUsageLimit, ResetAt: time.Date(2027, 1, 4, 10, 30, 0, 0, time.UTC), Commit: "half", Usage: spec.Usage{Tokens: 5}}
	d := saved(t, withCodex).run(limit)
	if w := d.ActiveStep; w.Agent != "codex" || w.Commit != "half" {
		t.Fatalf("%+v", w)
	}
	d.end(StepRun, Result{Usage: spec.Usage{Tokens: 2}}).run(Result{}).run(Result{}).history("completed completed completed", "")
	if got := fmt.Sprintln(d.runs[1].Agent, d.runs[1].Tokens, d.runs[2].Agent, d.runs[3].Agent); got != "codex 7 codex claude\n" {
		t.Error(got)
	}

	saved(t, withCodex, func(s *spec.Spec) { s.MaxTokens = new(int64(5)) }).run(limit).history("failed", "failed")

	d = saved(t, withCodex).run(Result{End: EndUsageLimit, Commit: "tip"}).end(StepRun, Result{End: EndLogin, Commit: "tip"})
	d.history("skipped", "").says(d.runs[1].Summary, "codex cannot be used")
}
