package loop

import (
	"fmt"
	"math/rand/v2"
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
	d := saved(t, func(s *spec.Spec) { s.CatchUp, s.If = random.IntN(2) == 0, []string{"", "gate"}[random.IntN(2)] })
	slots, stopped := map[time.Time]bool{}, map[int]bool{}
	var past []Event
	for range 300 {
		jumps := []time.Duration{0, 0, 0, time.Second, d.WakeAt.Sub(d.world.At), 8 * time.Hour, -90 * time.Minute}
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
		if d.ActiveStep == nil || before.ActiveStep != nil && before.ActiveStep.ID == d.ActiveStep.ID {
			continue
		}
		run := d.runs[d.ActiveStep.Number]
		switch slot := run.StartedAt.Truncate(time.Hour); {
		case stopped[run.Number]:
			t.Fatalf("run %d began a step after it was stopped", run.Number)
		case before.ActiveStep != nil && before.ActiveStep.Number != run.Number && d.runs[before.ActiveStep.Number].Status == RunRunning:
			t.Fatalf("run %d began while another was running", run.Number)
		case d.ActiveStep.Kind != StepFetch:
		case d.world.FreeSlots == 0:
			t.Fatalf("run %d began with no slot free", run.Number)
		case run.Trigger != BySchedule:
		case before.State != Active || slots[slot]:
			t.Fatalf("run %d fired at %s while %s, or for a slot that had fired", run.Number, run.StartedAt, before.State)
		default:
			slots[slot] = true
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
		ends = append(ends, EndUsageLimit, EndTimedOut, EndAsked)
	}
	end := ends[random.IntN(len(ends))]
	if d.ActiveStep.Kind == StepFetch && end == EndFinished {
		return Fetched{About: about, News: News{To: "tip"}}
	}
	exit := random.IntN(3)
	return Finished{About: about, Result: Result{End: end, Checks: []CheckResult{{Passed: exit == 0, Exit: exit}}}}
}
