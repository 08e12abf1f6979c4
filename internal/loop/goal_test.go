package loop

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

func TestOnlyConfirmedGreenReachesReview(t *testing.T) {
	b := building(t)
	b.end(StepBuild, Result{Commit: "c-a", Tree: "a", Reply: "All done, every test passes!"}).round(StepRound, false)
	b.build("b").green().rests(Review, "", ExitMet).counted(2)
}

func TestBaseline(t *testing.T) {
	start := func(t *testing.T, change ...func(*spec.Spec)) *goalStory {
		return draft(t, goalSpec(change...)).send(Start{Sealing: &baseSealing})
	}
	t.Run("green under if-red, also after a resume", func(t *testing.T) {
		b := start(t, func(s *spec.Spec) { s.IfRed = true }).round(StepBaseline, true).rests(Halted, ReasonAlreadyGreen, ExitHalted)
		b.send(Resume{}).round(StepBaseline, true).rests(Halted, ReasonAlreadyGreen, ExitHalted)
	})
	t.Run("green, and the first build changes nothing", func(t *testing.T) {
		idle := Result{Commit: "c-base", Tree: "base", Reply: "It does that already"}
		b := start(t).round(StepBaseline, true).end(StepBuild, idle).rests(Halted, ReasonAlreadyGreen, ExitHalted, "It does that already.")
		b.send(Resume{Note: "Not for week 53"}).at(StepBuild)
	})
	t.Run("green with a judge goes on", func(t *testing.T) {
		start(t, func(s *spec.Spec) { s.Judge = []string{"Reads well"} }).round(StepBaseline, true).at(StepBuild)
	})
	t.Run("a missing program halts again if one build does not mend it", func(t *testing.T) {
		missing := Result{Checks: []CheckResult{{ID: 1, Run: "make test", Exit: ExitNotFound}}}
		b := start(t).end(StepBaseline, missing).rests(Halted, ReasonSetup, ExitHalted, "not installed")
		b.send(Resume{}).end(StepBaseline, missing).build("a").end(StepRound, missing).rests(Halted, ReasonSetup, ExitHalted, "did not mend")
		b.send(Resume{}).end(StepRound, missing).build("b").green().rests(Review, "", ExitMet)
	})
	t.Run("a failed setup step", func(t *testing.T) {
		start(t).end(StepBaseline, Result{SetupFailure: &CheckResult{Run: "npm ci"}}).rests(Halted, ReasonSetup, ExitHalted, "npm ci")
	})
}

func TestARoundThatLeavesOutACheckIsNotGreen(t *testing.T) {
	building(t).build("a").end(StepRound, Result{}).at(StepBuild)
}

func TestFlaky(t *testing.T) {
	slowFailure := Result{Checks: []CheckResult{{ID: 1, Run: "make test"}}}
	for name, story := range map[string]func(*goalStory){
		"on a rerun at once":           func(b *goalStory) { b.build("a").end(StepRound, Result{Checks: []CheckResult{{ID: 1, Flaky: true}}}) },
		"when a build changes nothing": func(b *goalStory) { b.build("base").round(StepRound, true) },
		"before giving up":             func(b *goalStory) { b.build("a").end(StepRound, slowFailure).round(StepRound, true) },
	} {
		t.Run(name, func(t *testing.T) {
			b := building(t, func(s *spec.Spec) { s.MaxIterations = 1 })
			story(b)
			b.rests(Halted, ReasonFlaky, ExitHalted)
		})
	}
}

func TestWhatEarlierRoundsLeftIsNotTheAgentsFault(t *testing.T) {
	second := func(t *testing.T, limit int) *goalStory {
		return building(t, func(s *spec.Spec) { s.MaxIterations = limit }).build("a").tested(StepRound, "-x").build("b")
	}
	t.Run("the same tests fail again", func(t *testing.T) {
		second(t, 9).tested(StepRound, "-x").tested(StepConfirm, "x").end(StepOriginals, Result{}).rests(Review, "", ExitMet).counted(2)
	})
	t.Run("the agent finds nothing to mend", func(t *testing.T) {
		second(t, 9).round(StepRound, false).build("b").green().rests(Review, "", ExitMet).counted(2)
	})
	t.Run("before giving up", func(t *testing.T) {
		second(t, 2).round(StepRound, false).round(StepConfirm, true).end(StepOriginals, Result{}).rests(Review, "", ExitMet)
	})
	t.Run("a pass that needs them is a failure", func(t *testing.T) {
		second(t, 9).round(StepRound, true).end(StepOriginals, Result{}).round(StepConfirm, false).at(StepBuild)
	})
}

func TestLateAndDoubledResultsChangeNothing(t *testing.T) {
	b := building(t)
	late := Finished{About: b.at(StepBuild), Result: snapshot("a")}
	b.build("a").refuses(late, fault.KindRefused, "has ended")
}

func TestPipeline(t *testing.T) {
	s := spec.Defaults(spec.KindPipeline)
	s.Text = "Tidy the docs"
	b := draft(t, s).send(Start{Sealing: &baseSealing}).end(StepBaseline, Result{}).end(StepPlan, Result{Reply: "Plan A"})
	b.rests(Halted, ReasonPlanApproval, ExitWaiting).send(SendBack{Text: "Less"}).end(StepPlan, Result{Reply: "Plan B"}).send(Approve{})
	for _, tree := range []string{"a", "b", "c", "d"} {
		b.build(tree).end(StepOriginals, Result{}).judge(false)
	}
	b.rests(Review, "", ExitWaiting, "still objects").counted(4)
}

func TestPrepare(t *testing.T) {
	b := draft(t, goalSpec(func(s *spec.Spec) { s.Check = nil })).send(Prepare{Origin: baseSealing.Origin})
	b.refuses(Start{}, fault.KindRefused, "being prepared")
	b.send(Configure{Keys: []string{"check", "unlock"}, Spec: spec.Spec{Check: []spec.Command{{Run: "pytest"}}, Unlock: []string{"*"}}})
	if len(b.Spec.Check) != 1 || b.Spec.Unlock != nil || b.Spec.MaxIterations == 0 {
		t.Fatalf("only the check should have changed: %+v", b.Spec)
	}
	b.end(StepPrepare, Result{Commit: "c-tests", Tree: "tests", Reply: "Two tests."})
	b.send(Sealed{About: b.at(StepSeal), Sealing: Sealing{Origin: b.Goal.Origin}}).round(StepBaseline, false)
	if b.Reason != ReasonPrepared || !strings.Contains(b.Detail, "as it should") || !b.Goal.Origin.Pinned() || b.Goal.Started {
		t.Fatalf("%s %s: %s", b.State, b.Reason, b.Detail)
	}
}

func TestGreenWorkOfAFailedBuildIsNoError(t *testing.T) {
	building(t).buildEnds("a", EndFailed).green().rests(Review, "", ExitMet)
}
