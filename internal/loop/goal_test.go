package loop

import (
	"slices"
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
	t.Run("green already, also after a resume", func(t *testing.T) {
		b := start(t).round(ForBaseline, true).rests(Halted, ReasonAlreadyGreen, ExitHalted, "--judge", "prepare")
		b.send(Resume{}).round(ForBaseline, true).rests(Halted, ReasonAlreadyGreen, ExitHalted)
	})
	t.Run("green with a judge goes on", func(t *testing.T) {
		start(t, func(s *Spec) { s.Judge = []string{"Reads well"} }).round(ForBaseline, true).at(ForBuild)
	})
	t.Run("a missing program halts once", func(t *testing.T) {
		missing := Result{Checks: []CheckResult{{ID: 1, Run: "make test", Exit: ExitNotFound}}}
		b := start(t).end(ForBaseline, missing).rests(Halted, ReasonSetup, ExitHalted, "not installed")
		b.send(Resume{}).end(ForBaseline, missing).at(ForBuild)
	})
	t.Run("a failed setup step", func(t *testing.T) {
		start(t).end(ForBaseline, Result{SetupFailure: &CheckResult{Run: "npm ci"}}).rests(Halted, ReasonSetup, ExitHalted, "npm ci")
	})
}

func TestARoundThatLeavesOutACheckIsNotGreen(t *testing.T) {
	building(t).build("a").end(ForRound, Result{}).at(ForBuild)
}

func TestEditsToLockedFiles(t *testing.T) {
	b := building(t).build("a").round(ForRound, true).originals(false, "a b_test.go")
	if !slices.Equal(b.Goal.Failure.Locked, []string{"a b_test.go"}) {
		t.Fatalf("the next build is not told: %+v", b.Goal.Failure)
	}
	b.build("a").round(ForRound, true).originals(false, "a b_test.go")
	b.rests(Halted, ReasonTestsChanged, ExitWaiting, `rondo resume fix --unlock '/a\ b_test.go'`)

	b.send(Resume{Unlock: []string{`/a\ b_test.go`}})
	b.resealed().green().rests(Review, "", ExitMet).counted(2)
}

func TestHarmlessEditsToLockedFilesAreListed(t *testing.T) {
	b := building(t).build("a").round(ForRound, true).originals(true, "new_test.go").round(ForConfirm, true)
	if b.rests(Review, "", ExitMet); !strings.Contains(b.View().Digest, "new_test.go") {
		t.Errorf("digest: %s", b.View().Digest)
	}
}

func TestFlaky(t *testing.T) {
	slowFailure := Result{Checks: []CheckResult{{ID: 1, Run: "make test"}}}
	for name, story := range map[string]func(*bench){
		"on a rerun at once":           func(b *bench) { b.build("a").end(ForRound, Result{Checks: []CheckResult{{ID: 1, Flaky: true}}}) },
		"when a build changes nothing": func(b *bench) { b.build("base").round(ForRound, true) },
		"before giving up":             func(b *bench) { b.build("a").end(ForRound, slowFailure).round(ForRound, true) },
		"on the clean checkout": func(b *bench) {
			b.build("a").round(ForRound, true).end(ForOriginals, Result{}).round(ForConfirm, false)
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := building(t, func(s *Spec) { s.MaxIterations = 1 })
			story(b)
			b.rests(Halted, ReasonFlaky, ExitHalted)
		})
	}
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
