package loop

import (
	"testing"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

func TestSleep(t *testing.T) {
	const night = 8*time.Hour + 20*time.Minute
	d := saved(t).wake(night).history("missed", "")
	if !d.WakeAt.Equal(d.world.At.Add(40 * time.Minute)) {
		t.Errorf("next at %v", d.WakeAt)
	}
	d.wake(night).wake(night).history("missed missed missed", "missed")
	d.says(told(d.notices[0].Text, d.notices[0].Next), "--catch-up")

	saved(t).wake(night).run(Result{}).wake(night).history("missed completed missed", "")
	saved(t).wake(59*time.Second).history("running", "")
	// It wakes just as a later time comes, which is run once with or without a catch-up.
	saved(t).wake(8*time.Hour+time.Second).history("missed running", "")
	for _, late := range []time.Duration{night, 8 * time.Hour} {
		saved(t, func(s *spec.Spec) { s.CatchUp = true }).wake(late).send(Wake{}).history("missed running", "")
	}
}

func TestAOneTimeLoopThatDoesNotRunSaysSo(t *testing.T) {
	once := func(change ...func(*spec.Spec)) *scheduleStory {
		return saved(t, append(change, oneTime)...)
	}
	d := once().wake(time.Hour).history("missed", "missed")
	d.says(d.View().Alert.Text, "asleep. It will not run again by itself")
	once().run(Result{End: EndInterrupted}).history("interrupted", "missed")

	catchUp := func(s *spec.Spec) { s.CatchUp = true }
	once(catchUp).wake(time.Hour).history("missed running", "")
	d = once(catchUp)
	d.world.FreeSlots = 0
	d.wake(time.Hour).after(time.Hour).history("missed skipped", "missed")

	// What the person asked for is no news.
	once().wake(0).send(Stop{}).fetch("tip").history("stopped", "")
	once(func(s *spec.Spec) { s.If = "false" }).wake(0).fetch("tip").
		end(StepGate, Result{Checks: []CheckResult{{Exit: gateSaysNo}}}).history("skipped", "")
}

func TestACatchUpWaitsForTheRunInHand(t *testing.T) {
	d := saved(t, func(s *spec.Spec) { s.CatchUp = true }).wake(0).fetch("tip").wake(5*time.Hour + 20*time.Minute)
	d.end(StepRun, Result{End: EndInterrupted}).send(Wake{}).history("interrupted missed running", "")
}

func TestNoTimeComesTwice(t *testing.T) {
	d := saved(t).run(Result{}).send(Wake{}).history("completed", "")
	d.world.At = d.world.At.Add(-10 * time.Minute)
	d.send(Pause{}).send(Resume{})
	if d.WakeAt.Hour() != 10 {
		t.Errorf("after the clock went back, the next run is at %v", d.WakeAt)
	}
}

func TestSkips(t *testing.T) {
	saved(t).wake(0).wake(0).history("running skipped", "")

	d := saved(t)
	d.world.DaySpent = true
	d.wake(0).history("skipped", "").says(d.runs[1].Summary, "budget")

	d = saved(t)
	d.world.Limits["claude"] = d.world.At.Add(time.Hour)
	d.wake(0).history("skipped", "").says(d.runs[1].Summary, "09:30 UTC")
	d.send(Resume{}).send(Start{}).history("skipped running", "")
}
