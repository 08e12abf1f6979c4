package loop

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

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
		{"a limit half way", Result{End: EndUsageLimit, Usage: spec.Usage{Tokens: 9}}, "failed", "failed", "usage limit", 1},
		{"interrupted", Result{End: EndInterrupted}, "interrupted", "", "saved", 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := saved(t).run(c.result).history(c.status, c.told)
			d.says(d.runs[1].Error+d.runs[1].Summary, c.says)
			if d.View().ExitCode() != c.exit || d.ActiveStep != nil {
				t.Errorf("exit %d with %+v running", d.View().ExitCode(), d.ActiveStep)
			}
		})
	}
}

func TestOurOwnStopWins(t *testing.T) {
	saved(t).wake(0).fetch("tip").send(Stop{}).end(StepRun, Result{Reply: "Done"}).history("stopped", "")
	saved(t).wake(0).send(Stop{}).fetch("tip").history("stopped", "")
}

func TestThreeFailuresInARowPause(t *testing.T) {
	failure := Result{End: EndLogin, Error: "signed out"}
	d := saved(t).run(failure).run(failure).run(Result{}).run(failure)
	d.wake(0).fetch("tip").send(Report{About: d.at(StepRun), Outcome: OutcomeFailed}).end(StepRun, Result{})
	d.run(Result{End: EndUsageLimit, Usage: spec.Usage{Tokens: 1}})
	if d.State != Active {
		t.Fatal("a usage limit counted toward the streak")
	}
	d.run(failure).history("failed failed completed failed completed failed failed", "failed failed failed failed failed paused")
	d.says(d.Detail, "signed out")
	if d.State != Paused || d.Reason != ReasonLogin || !d.WakeAt.IsZero() || !d.View().NeedsPerson {
		t.Fatalf("%+v", d.View())
	}
	d.world.At = d.world.At.Add(50 * time.Hour)
	d.send(Resume{})
	if !d.WakeAt.Equal(d.world.At.Add(time.Hour)) || d.run(failure).State != Active {
		t.Fatalf("a resume starts afresh from the next time: %+v", d.View())
	}
}

func TestAPauseDuringARunStands(t *testing.T) {
	d := saved(t).wake(0).fetch("tip").send(Pause{}).end(StepRun, Result{}).history("completed", "")
	if d.State != Paused || !d.WakeAt.IsZero() {
		t.Fatalf("%+v", d.View())
	}
}

func TestAnEditCountsFromTheNextRun(t *testing.T) {
	d := saved(t).wake(0)
	spec := d.Spec
	spec.If, spec.From = "false", "other"
	d.send(Edit{Spec: spec}).fetch("tip").end(StepRun, Result{})
	d.wake(0).fetch("tip").at(StepGate)
	if d.Scheduled.Seen.Commit != "" {
		t.Error("a commit of the old branch counts as seen on the new")
	}
}

func TestIfChangedLooksAgainAfterAFailure(t *testing.T) {
	d := saved(t, func(s *spec.Spec) { s.IfChanged = true }).run(Result{End: EndFailed}).run(Result{})
	d.wake(0).fetch("tip").wake(0).fetch("moved").history("failed completed skipped running", "failed")
}

func TestADestinationIsRecordedBeforeItIsMade(t *testing.T) {
	d := saved(t, func(s *spec.Spec) { s.Destination = "db" }).wake(0).fetch("tip")
	if want := []Made{{Provider: "db", Name: "box", Tries: unconfirmedTries}}; !slices.Equal(d.Scheduled.Made, want) {
		t.Fatalf("%+v", d.Scheduled.Made)
	}
	d.end(StepDestination, Result{End: EndFailed}).send(Stop{}).end(StepRelease, Result{End: EndInterrupted})
	d.send(Released{About: d.at(StepRelease)}).history("failed", "failed")
	if d.ActiveStep != nil || len(d.Scheduled.Made) > 0 {
		t.Fatalf("%+v", d.Loop)
	}
}

func TestMemory(t *testing.T) {
	writes := func(text string) Result { return Result{Notes: &text} }
	present := func(d *scheduleStory, want string) {
		t.Helper()
		if got := d.memory[d.Scheduled.Memory]; got != want {
			t.Fatalf("the memory is %q, want %q", got, want)
		}
	}
	d := saved(t).run(writes("a\nb\n")).wake(0).fetch("tip").send(SetMemory{Text: "a\nmine"})
	present(d.end(StepRun, writes("b\nc\n")), "a\nmine\nc\n")
	present(d.send(SetMemory{Text: "b\nlate\n", Base: new(1)}), "b\nlate\nmine\nc\n")
	present(d.run(writes("")).history("completed completed completed", "memory"), "")

	// Two edits that fit apart but not together are not cut without a word.
	half := func(letter string) string { return strings.Repeat(letter, MaxMemory*2/3) }
	saved(t).wake(0).fetch("tip").send(SetMemory{Text: half("a")}).end(StepRun, writes(half("b"))).history("completed", "memory")

	// Switched off during a run, it is not written.
	spec := d.Spec
	spec.NoMemory = true
	present(d.wake(0).fetch("tip").send(Edit{Spec: spec}).end(StepRun, writes("x")), "")
}

func TestRetain(t *testing.T) {
	for _, c := range []struct{ real, skipped, stay int }{{3, 2, 5}, {30, 0, 25}, {3, 100, 25}, {30, 100, 30}} {
		runs := slices.Concat(slices.Repeat([]Run{{Status: RunSkipped}}, c.skipped), slices.Repeat([]Run{{Status: RunFailed}}, c.real))
		stay, leave := Retain(runs, nil)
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
	d.send(Edit{Spec: capped}).end(StepRun, Result{}).history("completed", "")
}

func TestAScheduledLoopRefusesWhatItWouldIgnore(t *testing.T) {
	d := saved(t)
	for field, change := range map[string]func(*spec.Spec){
		"target": func(s *spec.Spec) { s.Target = "5" }, "lock": func(s *spec.Spec) { s.Lock = []string{"x"} },
		"judge-model": func(s *spec.Spec) { s.JudgeModel = "big" },
	} {
		s := d.Spec
		change(&s)
		d.says(fmt.Sprint(s.Validate()), field+": a scheduled loop ")
		d.says(fmt.Sprint(s.Validate()), "has no such setting")
	}
}
