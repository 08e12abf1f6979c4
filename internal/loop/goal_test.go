package loop

import (
	"strings"
	"testing"
)

func TestOnlyConfirmedGreenReachesReview(t *testing.T) {
	b := building(t)
	b.end(ForBuild, Result{Commit: "c-a", Tree: "a", Reply: "All done, every test passes!"}).round(ForRound, false)
	b.build("b").green().rests(Review, "", ExitMet).counted(2)
}

func TestBaseline(t *testing.T) {
	start := func(t *testing.T, change ...func(*Spec)) *bench {
		return draft(t, goalSpec(change...)).send(Start{Sealing: &baseSealing})
	}
	t.Run("green under if-red, also after a resume", func(t *testing.T) {
		b := start(t, func(s *Spec) { s.IfRed = true }).round(ForBaseline, true).rests(Halted, ReasonAlreadyGreen, ExitHalted)
		b.send(Resume{}).round(ForBaseline, true).rests(Halted, ReasonAlreadyGreen, ExitHalted)
	})
	t.Run("green, and the first build changes nothing", func(t *testing.T) {
		idle := Result{Commit: "c-base", Tree: "base", Reply: "It does that already"}
		b := start(t).round(ForBaseline, true).end(ForBuild, idle).rests(Halted, ReasonAlreadyGreen, ExitHalted, "It does that already.")
		b.send(Resume{Note: "Not for week 53"}).at(ForBuild)
	})
	t.Run("green with a judge goes on", func(t *testing.T) {
		start(t, func(s *Spec) { s.Judge = []string{"Reads well"} }).round(ForBaseline, true).at(ForBuild)
	})
	t.Run("a missing program halts again if one build does not mend it", func(t *testing.T) {
		missing := Result{Checks: []CheckResult{{ID: 1, Run: "make test", Exit: ExitNotFound}}}
		b := start(t).end(ForBaseline, missing).rests(Halted, ReasonSetup, ExitHalted, "not installed")
		b.send(Resume{}).end(ForBaseline, missing).build("a").end(ForRound, missing).rests(Halted, ReasonSetup, ExitHalted, "did not mend")
		b.send(Resume{}).end(ForRound, missing).build("b").green().rests(Review, "", ExitMet)
	})
	t.Run("a failed setup step", func(t *testing.T) {
		start(t).end(ForBaseline, Result{SetupFailure: &CheckResult{Run: "npm ci"}}).rests(Halted, ReasonSetup, ExitHalted, "npm ci")
	})
}

func TestARoundThatLeavesOutACheckIsNotGreen(t *testing.T) {
	building(t).build("a").end(ForRound, Result{}).at(ForBuild)
}

func TestFlaky(t *testing.T) {
	slowFailure := Result{Checks: []CheckResult{{ID: 1, Run: "make test"}}}
	for name, story := range map[string]func(*bench){
		"on a rerun at once":           func(b *bench) { b.build("a").end(ForRound, Result{Checks: []CheckResult{{ID: 1, Flaky: true}}}) },
		"when a build changes nothing": func(b *bench) { b.build("base").round(ForRound, true) },
		"before giving up":             func(b *bench) { b.build("a").end(ForRound, slowFailure).round(ForRound, true) },
	} {
		t.Run(name, func(t *testing.T) {
			b := building(t, func(s *Spec) { s.MaxIterations = 1 })
			story(b)
			b.rests(Halted, ReasonFlaky, ExitHalted)
		})
	}
}

func TestWhatEarlierRoundsLeftIsNotTheAgentsFault(t *testing.T) {
	second := func(t *testing.T, limit int) *bench {
		return building(t, func(s *Spec) { s.MaxIterations = limit }).build("a").tested(ForRound, "-x").build("b")
	}
	t.Run("the same tests fail again", func(t *testing.T) {
		second(t, 9).tested(ForRound, "-x").tested(ForConfirm, "x").end(ForOriginals, Result{}).rests(Review, "", ExitMet).counted(2)
	})
	t.Run("the agent finds nothing to mend", func(t *testing.T) {
		second(t, 9).round(ForRound, false).build("b").green().rests(Review, "", ExitMet).counted(2)
	})
	t.Run("before giving up", func(t *testing.T) {
		second(t, 2).round(ForRound, false).round(ForConfirm, true).end(ForOriginals, Result{}).rests(Review, "", ExitMet)
	})
	t.Run("a pass that needs them is a failure", func(t *testing.T) {
		second(t, 9).round(ForRound, true).end(ForOriginals, Result{}).round(ForConfirm, false).at(ForBuild)
	})
}

func TestLateAndDoubledResultsChangeNothing(t *testing.T) {
	b := building(t)
	late := Finished{About: b.at(ForBuild), Result: snapshot("a")}
	b.build("a").refuses(late, FaultRefused, "has ended")
}

func TestPipeline(t *testing.T) {
	s := Defaults(KindPipeline)
	s.Text = "Tidy the docs"
	b := draft(t, s).send(Start{Sealing: &baseSealing}).end(ForBaseline, Result{}).end(ForPlan, Result{Reply: "Plan A"})
	b.rests(Halted, ReasonPlanApproval, ExitWaiting).send(SendBack{Text: "Less"}).end(ForPlan, Result{Reply: "Plan B"}).send(Approve{})
	for _, tree := range []string{"a", "b", "c", "d"} {
		b.build(tree).end(ForOriginals, Result{}).judge(false)
	}
	b.rests(Review, "", ExitWaiting, "still objects").counted(4)
}

func TestPrepare(t *testing.T) {
	b := draft(t, goalSpec(func(s *Spec) { s.Check = nil })).send(Prepare{Origin: baseSealing.Origin})
	b.refuses(Start{}, FaultRefused, "being prepared").send(Configure{Setting: Preparation{Check: []Command{{Run: "pytest"}}}})
	b.end(ForPrepare, Result{Commit: "c-tests", Tree: "tests", Reply: "Two tests."})
	b.send(Sealed{About: b.at(ForSeal), Sealing: Sealing{Origin: b.Goal.Origin}}).round(ForBaseline, false)
	if b.Reason != ReasonPrepared || !strings.Contains(b.Detail, "as it should") || !b.Goal.Origin.Pinned() || b.Goal.Started {
		t.Fatalf("%s %s: %s", b.State, b.Reason, b.Detail)
	}
}

func TestGreenWorkOfAFailedBuildIsNoError(t *testing.T) {
	building(t).buildEnds("a", EndFailed).green().rests(Review, "", ExitMet)
}
