package loop

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

func TestScheduleSimulation(t *testing.T) {
	fired := 0
	for seed := range uint64(*loopSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { fired += simulateSchedule(t, rand.New(rand.NewPCG(seed, 0))) })
	}
	if fired < *loopSeeds {
		t.Errorf("only %d runs were started by the clock", fired)
	}
}

// simulateSchedule returns how many of an hourly loop's slots fired.
func simulateSchedule(t *testing.T, random *rand.Rand) int {
	d := saved(t, func(s *spec.Spec) {
		s.CatchUp, s.If = random.IntN(2) == 0, []string{"", "gate"}[random.IntN(2)]
		s.Fallback = []string{"spare"}[:random.IntN(2)]
	})
	// slots holds the runs that were started for each of the loop's times.
	slots, stopped := map[time.Time][]int{}, map[int]bool{}
	var past []Event
	for range 300 {
		jumps := []time.Duration{0, 0, 0, time.Second, d.NextWake().Sub(d.world.At), 8 * time.Hour, -90 * time.Minute}
		if jump := jumps[random.IntN(len(jumps))]; jump > -2*time.Hour {
			d.world.At = d.world.At.Add(jump)
		}
		d.world.FreeSlots = random.IntN(4)
		events := []Event{Wake{}, Wake{}, Wake{}, Wake{}, Start{}, Pause{}, Stop{}, Resume{}, Resume{}, Edit{Spec: d.Spec}}
		events = append(events, past[max(0, len(past)-2):]...)
		event := events[random.IntN(len(events))]
		if d.ActiveStep != nil && random.IntN(2) == 0 {
			event = d.anyEnd(random)
			past = append(past, event)
		}

		before := d.Loop
		if d.try(event) != nil {
			continue
		}
		if _, stop := event.(Stop); stop && before.ActiveStep != nil {
			stopped[before.ActiveStep.Number] = true
		}
		if p := d.pending(); p != nil && (d.State != Active || p.Reason == ReasonNoSlot && p.Until.Sub(p.Since) > time.Hour) {
			t.Fatalf("a run waits while the loop is %s: %+v", d.State, p)
		}
		if d.ActiveStep == nil || before.ActiveStep != nil && before.ActiveStep.ID == d.ActiveStep.ID {
			continue
		}
		run := d.runs[d.ActiveStep.Number]
		slot := d.Scheduled.Slot.Truncate(time.Hour)
		switch tries := slots[slot]; {
		case d.world.Limits[d.ActiveStep.Agent].After(d.world.At):
			t.Fatalf("run %d began an agent at its usage limit", run.Number)
		case stopped[run.Number]:
			t.Fatalf("run %d began a step after it was stopped", run.Number)
		case before.ActiveStep != nil && before.ActiveStep.Number != run.Number && d.runs[before.ActiveStep.Number].Status == RunRunning:
			t.Fatalf("run %d began while another was running", run.Number)
		case d.ActiveStep.Kind != StepFetch:
		case d.world.FreeSlots == 0:
			t.Fatalf("run %d began with no slot free", run.Number)
		case run.Trigger != BySchedule:
		case before.State != Active || len(tries) > 3 || slices.ContainsFunc(tries, func(n int) bool { return !d.runs[n].metOutage() }):
			t.Fatalf("run %d fired at %s while %s, or for a slot that had fired: %v", run.Number, run.StartedAt, before.State, tries)
		default:
			slots[slot] = append(tries, run.Number)
		}
	}
	for n := 0; d.ActiveStep != nil; n++ {
		d.send(d.anyEnd(random))
		if n > 10 {
			t.Fatal("the run never ends")
		}
	}
	for _, run := range d.runs {
		if run.Status == RunRunning {
			t.Fatalf("run %d is left running", run.Number)
		}
	}
	return len(slots)
}

// anyEnd is some end of the running step.
func (d *scheduleStory) anyEnd(random *rand.Rand) Event {
	about := About{Step: d.ActiveStep.ID}
	ends := []End{EndFinished, EndFinished, EndFinished, EndFinished, EndFailed, EndInterrupted}
	if d.ActiveStep.Kind == StepRun {
		ends = append(ends, EndUsageLimit, EndOutage, EndOutage, EndLogin, EndTimedOut, EndAsked)
	}
	end := ends[random.IntN(len(ends))]
	if d.ActiveStep.Kind == StepFetch && end == EndFinished {
		return Fetched{About: about, News: News{To: "tip", Offline: random.IntN(5) == 0}}
	}
	exit := random.IntN(3)
	r := Result{End: end, Commit: []string{"tip", "tip", "work"}[random.IntN(3)], Checks: []CheckResult{{Passed: exit == 0, Exit: exit}}}
	return Finished{About: about, Result: r}
}

// metOutage reports whether an outage kept the run from doing anything.
func (r Run) metOutage() bool {
	return r.Status == RunSkipped && r.Reason == EndOutage && r.Commit != "work"
}
