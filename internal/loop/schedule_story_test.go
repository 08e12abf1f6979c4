package loop

import (
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

// scheduleStory plays the engine's part for a scheduled loop, and keeps what it is told to.
type scheduleStory struct {
	t *testing.T
	Loop
	world   Input
	runs    map[int]Run
	memory  []string
	notices []Notify
}

// saved returns an hourly loop that was made on a Monday at 08:30.
func saved(t *testing.T, change ...func(*spec.Spec)) *scheduleStory {
	t.Helper()
	s := spec.Defaults(spec.KindScheduled)
	s.Name, s.Text, s.Agent, s.From, s.Schedule, s.TZ = "look", "Look", "claude", "main", "hourly", "UTC"
	for _, f := range change {
		f(&s)
	}
	now := time.Date(2027, 1, 4, 8, 30, 0, 0, time.UTC)
	d := &scheduleStory{t: t, Loop: New("id", "look", "/project", s, now), runs: map[int]Run{}, memory: []string{""}}
	d.world = Input{At: now, FreeSlots: 1, Limits: map[string]time.Time{}}
	return d.send(Edit{Spec: s})
}

func (d *scheduleStory) try(e Event) error {
	in := d.world
	if basis, ok := d.Scheduled.Basis(e); ok {
		in.Memories = Memories{Base: d.memory[basis], Present: d.memory[d.Scheduled.Memory]}
	}
	in.Event = e
	next, actions, err := Next(d.Loop, in)
	d.Loop = next
	for _, action := range actions {
		switch a := action.(type) {
		case KeepRun:
			d.runs[a.Run.Number] = a.Run
		case Remember:
			d.memory = append(d.memory, a.Version.Text)
		case Notify:
			d.notices = append(d.notices, a)
		case Limit:
			d.world.Limits[a.Agent] = a.Until
		}
	}
	return err
}

func (d *scheduleStory) send(e Event) *scheduleStory {
	d.t.Helper()
	if err := d.try(e); err != nil {
		d.t.Fatalf("%T: %v", e, err)
	}
	return d
}

// wake moves the clock to some time after the loop is due.
func (d *scheduleStory) wake(late time.Duration) *scheduleStory {
	d.t.Helper()
	d.world.At = d.WakeAt.Add(late)
	return d.send(Wake{})
}

func (d *scheduleStory) at(p StepKind) About {
	d.t.Helper()
	if d.ActiveStep == nil || d.ActiveStep.Kind != p {
		d.t.Fatalf("want a running %s step, have %+v", p, d.ActiveStep)
	}
	return About{Step: d.ActiveStep.ID}
}

func (d *scheduleStory) fetch(tip string, suspects ...string) *scheduleStory {
	d.t.Helper()
	return d.send(Fetched{About: d.at(StepFetch), News: News{To: tip}, Suspects: suspects, Destination: "box"})
}

func (d *scheduleStory) end(p StepKind, r Result) *scheduleStory {
	d.t.Helper()
	if r.End == "" {
		r.End = EndFinished
	}
	return d.send(Finished{About: d.at(p), Result: r})
}

// run takes the next scheduled run to an end.
func (d *scheduleStory) run(r Result) *scheduleStory {
	d.t.Helper()
	return d.wake(0).fetch("tip").end(StepRun, r)
}

// history asserts the statuses of all runs, oldest first, and the kinds of all notices.
func (d *scheduleStory) history(statuses, notices string) *scheduleStory {
	d.t.Helper()
	var had, told []string
	for n := range len(d.runs) {
		had = append(had, string(d.runs[n+1].Status))
	}
	for _, n := range d.notices {
		told = append(told, n.Kind)
	}
	if strings.Join(had, " ") != statuses || strings.Join(told, " ") != notices {
		d.t.Fatalf("the runs are %q and the notices %q; want %q and %q", had, told, statuses, notices)
	}
	return d
}

func (d *scheduleStory) says(text, want string) {
	d.t.Helper()
	if !strings.Contains(text, want) {
		d.t.Fatalf("%q does not say %q", text, want)
	}
}
