package loop

import (
	"fmt"
	"slices"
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

func TestHowARunEnds(t *testing.T) {
	for _, c := range []struct {
		name         string
		result       Result
		status, told string
		says         string
		exit         int
	}{
		{"finished", Result{Reply: "All well"}, "completed", "", "All well", 0},
		{"a question", Result{End: EndAsked, Question: "Tabs?"}, "failed", "failed", "Tabs?", 1},
		{"a permission", Result{Denied: []string{"github/merge"}}, "failed", "failed", "github/merge", 1},
		{"signed out", Result{End: EndLogin, Error: "run claude auth login"}, "failed", "failed", "auth login", 1},
		{"out of time", Result{End: EndTimedOut, Error: "took over 2h", Reply: "So far"}, "failed", "failed", "So far", 1},
		{"a limit at once", Result{End: EndUsageLimit, ResetAt: time.Date(2027, 1, 4, 15, 0, 0, 0, time.UTC)}, "skipped", "", "15:00 UTC", 1},
		{"a limit half way", Result{End: EndUsageLimit, Usage: Usage{Tokens: 9}}, "failed", "failed", "usage limit", 1},
		{"interrupted", Result{End: EndInterrupted}, "interrupted", "", "saved", 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := saved(t).run(c.result).history(c.status, c.told)
			if d.says(d.runs[1].Error+d.runs[1].Summary, c.says); d.View().ExitCode() != c.exit || d.Work != nil {
				t.Errorf("exit %d with %+v in hand", d.View().ExitCode(), d.Work)
			}
		})
	}
}

func TestOurOwnStopWins(t *testing.T) {
	saved(t).wake(0).fetch("tip").send(Stop{}).end(ForRun, Result{Reply: "Done"}).history("stopped", "")
	saved(t).wake(0).send(Stop{}).fetch("tip").history("stopped", "")
}

func TestThreeFailuresInARowPause(t *testing.T) {
	failure := Result{End: EndLogin, Error: "signed out"}
	d := saved(t).run(failure).run(failure).run(Result{}).run(failure)
	d.wake(0).fetch("tip").send(Report{About: d.at(ForRun), Outcome: OutcomeFailed}).end(ForRun, Result{})
	d.run(Result{End: EndUsageLimit, Usage: Usage{Tokens: 1}})
	if d.State != Active {
		t.Fatal("a usage limit counted toward the streak")
	}
	d.run(failure).history("failed failed completed failed completed failed failed", "failed failed failed failed failed paused")
	if d.says(d.Detail, "signed out"); d.State != Paused || d.Reason != ReasonLogin || !d.WakeAt.IsZero() || !d.View().NeedsPerson {
		t.Fatalf("%+v", d.View())
	}
	d.world.At = d.world.At.Add(50 * time.Hour)
	if d.send(Resume{}); !d.WakeAt.Equal(d.world.At.Add(time.Hour)) || d.run(failure).State != Active {
		t.Fatalf("a resume starts afresh from the next time: %+v", d.View())
	}
}

func TestAPauseDuringARunStands(t *testing.T) {
	d := saved(t).wake(0).fetch("tip").send(Pause{}).end(ForRun, Result{}).history("completed", "")
	if d.State != Paused || !d.WakeAt.IsZero() {
		t.Fatalf("%+v", d.View())
	}
}

func TestAnEditCountsFromTheNextRun(t *testing.T) {
	d := saved(t).wake(0)
	spec := d.Spec
	spec.If, spec.From = "false", "other"
	d.send(Edit{Spec: spec}).fetch("tip").end(ForRun, Result{})
	if d.wake(0).fetch("tip").at(ForGate); d.Scheduled.Seen.Commit != "" {
		t.Error("a commit of the old branch counts as seen on the new")
	}
}

func TestSleep(t *testing.T) {
	const night = 8*time.Hour + 20*time.Minute
	d := saved(t).wake(night).history("missed", "")
	if !d.WakeAt.Equal(d.world.At.Add(40 * time.Minute)) {
		t.Errorf("next at %v", d.WakeAt)
	}
	d.wake(night).wake(night).history("missed missed missed", "missed")
	d.says(d.notices[0].Text, "--catch-up")

	saved(t).wake(night).run(Result{}).wake(night).history("missed completed missed", "")
	saved(t).wake(59*time.Second).history("running", "")
	// It wakes just as a later time comes, which is run once with or without a catch-up.
	saved(t).wake(8*time.Hour+time.Second).history("missed running", "")
	for _, late := range []time.Duration{night, 8 * time.Hour} {
		saved(t, func(s *Spec) { s.CatchUp = true }).wake(late).send(Wake{}).history("missed running", "")
	}
}

func TestAOneTimeLoopThatDoesNotRunSaysSo(t *testing.T) {
	once := func(change ...func(*Spec)) *diary {
		return saved(t, append(change, func(s *Spec) { s.Schedule = "2027-01-04 09:00" })...)
	}
	d := once().wake(time.Hour).history("missed", "missed")
	d.says(d.View().Alert.Text, "asleep. It will not run again by itself")
	once().run(Result{End: EndUsageLimit}).history("skipped", "missed")
	once().run(Result{End: EndInterrupted}).history("interrupted", "missed")

	catchUp := func(s *Spec) { s.CatchUp = true }
	once(catchUp).wake(time.Hour).history("missed running", "")
	d = once(catchUp)
	d.world.FreeSlots = 0
	d.wake(time.Hour).history("missed skipped", "missed")

	// What the person asked for is no news.
	once().wake(0).send(Stop{}).fetch("tip").history("stopped", "")
	once(func(s *Spec) { s.If = "false" }).wake(0).fetch("tip").end(ForGate, Result{Checks: []CheckResult{{Exit: gateShut}}}).history("skipped", "")
}

func TestACatchUpWaitsForTheRunInHand(t *testing.T) {
	d := saved(t, func(s *Spec) { s.CatchUp = true }).wake(0).fetch("tip").wake(5*time.Hour + 20*time.Minute)
	d.end(ForRun, Result{End: EndInterrupted}).send(Wake{}).history("interrupted missed running", "")
}

func TestNoTimeComesTwice(t *testing.T) {
	d := saved(t).run(Result{}).send(Wake{}).history("completed", "")
	d.world.At = d.world.At.Add(-10 * time.Minute)
	if d.send(Pause{}).send(Resume{}); d.WakeAt.Hour() != 10 {
		t.Errorf("after the clock went back, the next run is at %v", d.WakeAt)
	}
}

func TestSkips(t *testing.T) {
	saved(t).wake(0).wake(0).history("running skipped", "")

	d := saved(t)
	d.world.FreeSlots = 0
	d.wake(0).history("skipped", "").says(fmt.Sprint(d.try(Start{})), "too many")

	d = saved(t)
	d.world.DayLeft = new(0.0)
	d.wake(0).history("skipped", "").says(d.runs[1].Summary, "budget")

	d = saved(t)
	d.world.Limits["claude"] = d.world.At.Add(time.Hour)
	d.wake(0).history("skipped", "").says(d.runs[1].Summary, "09:30 UTC")
	d.send(Resume{}).send(Start{}).history("skipped running", "")
}

func TestIfChangedLooksAgainAfterAFailure(t *testing.T) {
	d := saved(t, func(s *Spec) { s.IfChanged = true }).run(Result{End: EndFailed}).run(Result{})
	d.wake(0).fetch("tip").wake(0).fetch("moved").history("failed completed skipped running", "failed")
}

func TestADestinationIsRecordedBeforeItIsMade(t *testing.T) {
	d := saved(t, func(s *Spec) { s.Destination = "db" }).wake(0).fetch("tip")
	if want := []Made{{"db", "box"}}; !slices.Equal(d.Scheduled.Made, want) {
		t.Fatalf("%+v", d.Scheduled.Made)
	}
	d.end(ForDestination, Result{End: EndFailed}).send(Stop{}).end(ForRelease, Result{End: EndInterrupted})
	if d.send(Released{About: d.at(ForRelease)}).history("failed", "failed"); d.Work != nil || len(d.Scheduled.Made) > 0 {
		t.Fatalf("%+v", d.Loop)
	}
}

func TestMemory(t *testing.T) {
	writes := func(text string) Result { return Result{Notes: &text} }
	present := func(d *diary, want string) {
		t.Helper()
		if got := d.memory[d.Scheduled.Memory]; got != want {
			t.Fatalf("the memory is %q, want %q", got, want)
		}
	}
	d := saved(t).run(writes("a\nb\n")).wake(0).fetch("tip").send(SetMemory{Text: "a\nmine"})
	present(d.end(ForRun, writes("b\nc\n")), "a\nmine\nc\n")
	present(d.send(SetMemory{Text: "b\nlate\n", Base: new(1)}), "b\nlate\nmine\nc\n")
	present(d.run(writes("")).history("completed completed completed", "memory"), "")

	// Switched off during a run, it is not written.
	spec := d.Spec
	spec.NoMemory = true
	present(d.wake(0).fetch("tip").send(Edit{Spec: spec}).end(ForRun, writes("x")), "")
}

func TestRetain(t *testing.T) {
	for _, c := range []struct{ real, skipped, stay int }{{3, 2, 5}, {30, 0, 25}, {3, 100, 25}, {30, 100, 30}} {
		runs := slices.Concat(slices.Repeat([]Run{{Status: RunSkipped}}, c.skipped), slices.Repeat([]Run{{Status: RunFailed}}, c.real))
		stay, leave := Retain(runs)
		kept := len(slices.DeleteFunc(slices.Clone(stay), func(r Run) bool { return !r.Real() }))
		if len(stay) != c.stay || len(stay)+len(leave) != len(runs) || kept != min(c.real, MaxRuns) {
			t.Errorf("%+v: %d stay, of which %d are real", c, len(stay), kept)
		}
	}
}

func TestACapAddedDuringARunDoesNotFailIt(t *testing.T) {
	d := saved(t).wake(0).fetch("tip")
	capped := d.Spec
	capped.MaxCost = new(1.0)
	d.send(Edit{Spec: capped}).end(ForRun, Result{}).history("completed", "")
}

func TestAScheduledLoopRefusesWhatItWouldIgnore(t *testing.T) {
	d := saved(t)
	for field, change := range map[string]func(*Spec){
		"target": func(s *Spec) { s.Target = "5" }, "lock": func(s *Spec) { s.Lock = []string{"x"} }, "judge-agent": func(s *Spec) { s.JudgeModel = "big" },
	} {
		s := d.Spec
		change(&s)
		d.says(fmt.Sprint(s.Validate()), field+": a scheduled loop has no such setting")
	}
}
