package loop

import (
	"strings"
	"testing"
	"time"
)

// diary plays the engine's part for a scheduled loop, and keeps what it is told to.
type diary struct {
	t *testing.T
	Loop
	world   Input
	runs    map[int]Run
	memory  []string
	notices []Notify
}

// saved returns an hourly loop that was made on a Monday at 08:30.
func saved(t *testing.T, change ...func(*Spec)) *diary {
	t.Helper()
	s := Defaults(KindScheduled)
	s.Name, s.Text, s.Agent, s.From, s.Schedule, s.TZ = "look", "Look", "claude", "main", "hourly", "UTC"
	for _, f := range change {
		f(&s)
	}
	now := time.Date(2027, 1, 4, 8, 30, 0, 0, time.UTC)
	d := &diary{t: t, Loop: New("id", "look", "/project", s, now), runs: map[int]Run{}, memory: []string{""}}
	d.world = Input{At: now, FreeSlots: 1, Limits: map[string]time.Time{}}
	return d.send(Edit{Spec: s})
}

func (d *diary) try(e Event) error {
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

func (d *diary) send(e Event) *diary {
	d.t.Helper()
	if err := d.try(e); err != nil {
		d.t.Fatalf("%T: %v", e, err)
	}
	return d
}

// wake moves the clock to some time after the loop is due.
func (d *diary) wake(late time.Duration) *diary {
	d.t.Helper()
	d.world.At = d.WakeAt.Add(late)
	return d.send(Wake{})
}

func (d *diary) at(p Purpose) About {
	d.t.Helper()
	if d.Work == nil || d.Work.Purpose != p {
		d.t.Fatalf("want a %s step in hand, have %+v", p, d.Work)
	}
	return About{Step: d.Work.ID}
}

func (d *diary) fetch(tip string, suspects ...string) *diary {
	d.t.Helper()
	return d.send(Fetched{About: d.at(ForFetch), News: News{To: tip}, Suspects: suspects, Destination: "box"})
}

func (d *diary) end(p Purpose, r Result) *diary {
	d.t.Helper()
	if r.End == "" {
		r.End = EndFinished
	}
	return d.send(Finished{About: d.at(p), Result: r})
}

// run takes the next scheduled run to an end.
func (d *diary) run(r Result) *diary {
	d.t.Helper()
	return d.wake(0).fetch("tip").end(ForRun, r)
}

// history asserts the statuses of all runs, oldest first, and the kinds of all notices.
func (d *diary) history(statuses, notices string) *diary {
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

func (d *diary) says(text, want string) {
	d.t.Helper()
	if !strings.Contains(text, want) {
		d.t.Fatalf("%q does not say %q", text, want)
	}
}
