package loop

import (
	"testing"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

func TestLimits(t *testing.T) {
	t.Run("iterations", func(t *testing.T) {
		b := building(t, func(s *spec.Spec) { s.MaxIterations = 1 }).build("a").round(StepRound, false)
		b.rests(Halted, ReasonOutOfIterations, ExitHalted).refuses(Resume{}, fault.KindInvalid, "--max-iterations")
		b.refuses(Resume{MaxIterations: new(0)}, fault.KindInvalid, "max-iterations").send(Resume{MaxIterations: new(2)}).at(StepBuild)
	})
	t.Run("going back and forth is a stall", func(t *testing.T) {
		b := building(t)
		for _, tree := range []string{"a", "b", "a", "b", "a"} {
			b.build(tree).round(StepRound, false)
		}
		b.rests(Halted, ReasonStalled, ExitHalted).counted(5).send(Resume{}).at(StepBuild)
	})
	t.Run("failures", func(t *testing.T) {
		b := building(t)
		for range 3 {
			b.buildEnds("base", EndFailed).round(StepRound, false)
		}
		b.round(StepConfirm, false).rests(Halted, ReasonFailing, ExitHalted, "it said no")
	})
	t.Run("a build that runs out of time is checked", func(t *testing.T) {
		building(t).buildEnds("a", EndTimedOut).green().rests(Review, "", ExitMet)
	})
	t.Run("budget", func(t *testing.T) {
		b := building(t, func(s *spec.Spec) { s.MaxCost = new(1.0) })
		b.end(StepBuild, Result{End: EndOverBudget, Commit: "c-a", Tree: "a", Usage: spec.Usage{CostUSD: 1.2}}).round(StepRound, false)
		b.rests(Halted, ReasonBudget, ExitHalted).refuses(Resume{}, fault.KindInvalid, "--max-cost")
	})
	t.Run("a cap that the agent gives no figure for", func(t *testing.T) {
		building(t, func(s *spec.Spec) { s.MaxCost = new(1.0) }).build("a").rests(Halted, ReasonBudget, ExitHalted, "no figure for max-cost")
	})
	t.Run("signed out", func(t *testing.T) {
		building(t).buildEnds("base", EndLogin).rests(Halted, ReasonLogin, ExitHalted).counted(0)
	})
	t.Run("work that could not be saved stops the loop", func(t *testing.T) {
		building(t).end(StepBuild, Result{Error: "disk full"}).rests(Halted, ReasonSetup, ExitHalted, "disk full").counted(0)
	})
}

func TestUsageLimit(t *testing.T) {
	b := building(t)
	reset := b.now.Add(time.Hour)
	b.end(StepBuild, Result{End: EndUsageLimit, ResetAt: reset, Commit: "c-a", Tree: "a"}).counted(0)
	if b.State != Waiting || !b.View().ResumeAt.Equal(reset) || b.Commit != "c-a" {
		t.Fatalf("%+v", b.View())
	}

	other := draft(t, goalSpec())
	other.limits = b.limits
	other.send(Start{Sealing: &baseSealing}).round(StepBaseline, false)
	if other.State != Waiting {
		t.Errorf("another loop on that agent is %s", other.State)
	}
	other.limits = map[string]time.Time{"claude": reset}
	other.send(Resume{}).at(StepBuild)

	b.send(Wake{})
	if b.ActiveStep != nil {
		t.Fatal("it woke early")
	}
	for _, minutes := range []time.Duration{5, 15, 30, 60, 120, 120} {
		b.now = b.WakeAt
		b.send(Wake{}).buildEnds("a", EndUsageLimit)
		if b.WakeAt.Sub(b.now) != minutes*time.Minute {
			t.Fatalf("waits %s, want %d minutes", b.WakeAt.Sub(b.now), minutes)
		}
	}
	b.counted(0)
}
