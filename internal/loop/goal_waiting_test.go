package loop

import (
	"slices"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/spec"
)

func (b *goalStory) wake() *goalStory {
	b.t.Helper()
	b.now = b.WakeAt
	return b.send(Wake{})
}

func (b *goalStory) turnOf(kind StepKind, agent string) *goalStory {
	b.t.Helper()
	if b.at(kind); b.ActiveStep.Agent != agent {
		b.t.Fatalf("the %s is by %q, want %q", kind, b.ActiveStep.Agent, agent)
	}
	return b
}

func (b *goalStory) waits(reason Reason, pause time.Duration) *goalStory {
	b.t.Helper()
	if b.State != Waiting || b.Reason != reason || b.WakeAt.Sub(b.now) != pause {
		b.t.Fatalf("it is %s (%s) for %s, want to wait for %s as %s", b.State, b.Reason, b.WakeAt.Sub(b.now), pause, reason)
	}
	return b
}

func TestAnOutageIsWaitedOut(t *testing.T) {
	b := building(t, func(s *spec.Spec) { s.Judge = []string{"Tidy"} })
	b.buildEnds("a", EndOutage).waits(ReasonOutage, 15*time.Second).counted(0)
	if slots, _ := (Queue{Slots: 1, Loops: []*Loop{&b.Loop}}).room(); slots != 0 || b.Commit != "c-a" {
		t.Errorf("%d slots are free, and the work is at %s", slots, b.Commit)
	}
	b.wake().buildEnds("a", EndOutage).waits(ReasonOutage, 30*time.Second)
	b.wake().build("b").green().counted(1)

	// The judge's turns are not counted either, and a good turn has started the pauses again.
	for _, pause := range []time.Duration{15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute} {
		b.end(StepJudge, Result{End: EndOutage}).waits(ReasonOutage, pause).wake()
	}
	b.judge(true).rests(Review, "", ExitMet).counted(1)
}

func TestALongOutageHalts(t *testing.T) {
	b := building(t)
	began := b.now
	for b.buildEnds("base", EndOutage); b.State == Waiting; {
		b.wake().buildEnds("base", EndOutage)
	}
	if took := b.now.Sub(began); took < 6*time.Hour || took > 7*time.Hour {
		t.Errorf("it gave up after %s", took)
	}
	b.rests(Halted, ReasonFailing, ExitHalted, "not available: it said no", "over 6h").counted(0)
	b.send(Resume{}).buildEnds("base", EndOutage).waits(ReasonOutage, 15*time.Second)

	// A night's sleep is no night of trying.
	b.now = b.now.Add(9 * time.Hour)
	b.send(Wake{}).buildEnds("base", EndOutage).waits(ReasonOutage, 30*time.Second)
}

func TestFallback(t *testing.T) {
	withCodex := func(s *spec.Spec) { s.Model, s.Fallback = "opus", []string{"codex"} }
	limited := func(b *goalStory, tree string, lasts time.Duration) *goalStory {
		return b.end(StepBuild, Result{End: EndUsageLimit, ResetAt: b.now.Add(lasts), Commit: "c-" + tree, Tree: tree})
	}
	t.Run("it goes on, and returns after the reset", func(t *testing.T) {
		b := limited(building(t, withCodex), "a", 5*time.Hour).turnOf(StepBuild, "codex")
		if b.ActiveStep.Model != "" || b.ActiveStep.Commit != "c-a" {
			t.Errorf("%+v", b.ActiveStep)
		}
		b.build("b").round(StepRound, false).turnOf(StepBuild, "codex").build("c")
		b.now = b.now.Add(5 * time.Hour)
		b.round(StepRound, false).turnOf(StepBuild, "claude").build("d").counted(3)
		if want := []Builder{{1, "claude"}, {1, "codex"}, {2, "codex"}, {3, "claude"}}; !slices.Equal(b.Goal.Builders, want) {
			t.Errorf("built by %v", b.Goal.Builders)
		}
	})
	t.Run("with both at their limits it waits for the first reset", func(t *testing.T) {
		b := limited(building(t, withCodex), "base", 5*time.Hour)
		limited(b, "base", time.Hour).waits(ReasonUsageLimit, time.Hour).wake().turnOf(StepBuild, "codex")
	})
	t.Run("one that is signed out does not halt the loop", func(t *testing.T) {
		b := limited(building(t, withCodex), "base", time.Hour)
		b.buildEnds("base", EndLogin).waits(ReasonUsageLimit, time.Hour).wake().turnOf(StepBuild, "claude")
	})
	t.Run("it judges", func(t *testing.T) {
		b := building(t, withCodex, func(s *spec.Spec) { s.Judge = []string{"Tidy"} }).build("a").green()
		b.end(StepJudge, Result{End: EndUsageLimit}).turnOf(StepJudge, "codex")
	})
	t.Run("it prepares", func(t *testing.T) {
		b := draft(t, goalSpec(withCodex)).send(Prepare{Origin: baseSealing.Origin})
		b.end(StepPrepare, Result{End: EndUsageLimit}).turnOf(StepPrepare, "codex")
	})
	t.Run("naming one ends the wait", func(t *testing.T) {
		limited(building(t), "base", time.Hour).edits(withCodex).turnOf(StepBuild, "codex")
	})
	t.Run("one cap holds both", func(t *testing.T) {
		b := building(t, withCodex, func(s *spec.Spec) { s.MaxTokens = new(int64(100)) })
		b.end(StepBuild, Result{End: EndUsageLimit, Commit: "c-a", Tree: "a", Usage: spec.Usage{Tokens: 100}})
		b.rests(Halted, ReasonBudget, ExitHalted)
	})
}
