package loop

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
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
	t.Run("no check, no start", func(t *testing.T) {
		draft(t, goalSpec(func(s *Spec) { s.Check = nil })).refuses(Start{}, FaultInvalid, "at least one check")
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
	b.send(Sealed{About: b.at(ForSeal), Sealing: baseSealing}).green().rests(Review, "", ExitMet).counted(2)
}

func TestHarmlessEditsToLockedFilesAreListed(t *testing.T) {
	b := building(t).build("a").round(ForRound, true).originals(true, "new_test.go").round(ForConfirm, true)
	if b.rests(Review, "", ExitMet); !strings.Contains(b.View().Digest, "new_test.go") {
		t.Errorf("digest: %s", b.View().Digest)
	}
}

func TestLimits(t *testing.T) {
	t.Run("iterations", func(t *testing.T) {
		b := building(t, func(s *Spec) { s.MaxIterations = 1 }).build("a").round(ForRound, false)
		b.rests(Halted, ReasonOutOfIterations, ExitHalted).refuses(Resume{}, FaultInvalid, "--max-iterations")
		b.refuses(Resume{MaxIterations: new(0)}, FaultInvalid, "max-iterations").send(Resume{MaxIterations: new(2)}).at(ForBuild)
	})
	t.Run("going back and forth is a stall", func(t *testing.T) {
		b := building(t)
		for _, tree := range []string{"a", "b", "a", "b", "a"} {
			b.build(tree).round(ForRound, false)
		}
		b.rests(Halted, ReasonStalled, ExitHalted).counted(5).send(Resume{}).at(ForBuild)
	})
	t.Run("failures", func(t *testing.T) {
		b := building(t)
		for range 3 {
			b.buildEnds("base", EndFailed).round(ForRound, false)
		}
		b.rests(Halted, ReasonFailing, ExitHalted, "it said no")
	})
	t.Run("a build that runs out of time is checked", func(t *testing.T) {
		building(t).buildEnds("a", EndTimedOut).green().rests(Review, "", ExitMet)
	})
	t.Run("budget", func(t *testing.T) {
		b := building(t, func(s *Spec) { s.MaxCost = new(1.0) })
		b.end(ForBuild, Result{End: EndOverBudget, Commit: "c-a", Tree: "a", Usage: Usage{CostUSD: 1.2}}).round(ForRound, false)
		b.rests(Halted, ReasonBudget, ExitHalted).refuses(Resume{}, FaultInvalid, "--max-cost")
	})
	t.Run("a cap that the agent gives no figure for", func(t *testing.T) {
		building(t, func(s *Spec) { s.MaxCost = new(1.0) }).build("a").rests(Halted, ReasonBudget, ExitHalted, "no figure for --max-cost")
	})
	t.Run("signed out", func(t *testing.T) {
		building(t).buildEnds("base", EndLogin).rests(Halted, ReasonLogin, ExitHalted).counted(0)
	})
	t.Run("work that could not be saved stops the loop", func(t *testing.T) {
		building(t).end(ForBuild, Result{Error: "disk full"}).rests(Halted, ReasonSetup, ExitHalted, "disk full").counted(0)
	})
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

func TestUsageLimit(t *testing.T) {
	b := building(t)
	reset := b.now.Add(time.Hour)
	b.end(ForBuild, Result{End: EndUsageLimit, ResetAt: reset, Commit: "c-a", Tree: "a"}).counted(0)
	if b.State != Waiting || !b.View().ResumeAt.Equal(reset) || b.Commit != "c-a" {
		t.Fatalf("%+v", b.View())
	}

	other := draft(t, goalSpec())
	other.limits = b.limits
	if other.send(Start{Sealing: &baseSealing}).round(ForBaseline, false); other.State != Waiting {
		t.Errorf("another loop on that agent is %s", other.State)
	}
	other.limits = map[string]time.Time{"claude": reset}
	other.send(Resume{}).at(ForBuild)

	if b.send(Wake{}); b.Work != nil {
		t.Fatal("it woke early")
	}
	for _, minutes := range []time.Duration{5, 15, 30, 60, 120, 120} {
		b.now = b.WakeAt
		if b.send(Wake{}).buildEnds("a", EndUsageLimit); b.WakeAt.Sub(b.now) != minutes*time.Minute {
			t.Fatalf("waits %s, want %d minutes", b.WakeAt.Sub(b.now), minutes)
		}
	}
	b.counted(0)
}

func TestPause(t *testing.T) {
	t.Run("after this step", func(t *testing.T) {
		b := building(t).send(Pause{}).build("a").rests(Halted, ReasonPaused, ExitHalted).counted(1)
		b.send(Resume{}).green().rests(Review, "", ExitMet)
	})
	t.Run("now, whatever the agent answers", func(t *testing.T) {
		b := building(t).send(Pause{Now: true}).build("a").rests(Halted, ReasonPaused, ExitHalted).counted(0)
		if b.send(Resume{}).at(ForBuild); b.Commit != "c-a" || b.Work.Number != 1 {
			t.Errorf("resumed at %s as iteration %d", b.Commit, b.Work.Number)
		}
	})
	t.Run("a restart keeps the streaks and does not undo a pause", func(t *testing.T) {
		b := building(t).buildEnds("base", EndFailed).round(ForRound, false).buildEnds("base", EndInterrupted)
		if b.rests(Halted, ReasonInterrupted, ExitHalted).send(Resume{Restart: true}); b.Goal.Streaks.Failures != 1 {
			t.Errorf("streaks: %+v", b.Goal.Streaks)
		}
		b.send(Pause{}).buildEnds("base", EndInterrupted).send(Resume{Restart: true}).rests(Halted, ReasonPaused, ExitHalted)
	})
}

func TestQuestion(t *testing.T) {
	b := building(t, func(s *Spec) { s.MaxIterations = 1 })
	b.send(AskUser{About: b.at(ForBuild), Question: "Tabs?"}).build("a").rests(Halted, ReasonBlocked, ExitWaiting)
	b.send(Resume{Note: "Spaces"}).at(ForBuild)
	if want := []Note{{Text: "Spaces", Question: "Tabs?", Iteration: 2}}; !slices.Equal(b.Goal.Notes, want) {
		t.Errorf("notes: %+v", b.Goal.Notes)
	}
}

func TestLateAndDoubledResultsChangeNothing(t *testing.T) {
	b := building(t)
	late := Finished{About: b.at(ForBuild), Result: snapshot("a")}
	b.build("a").refuses(late, FaultRefused, "has ended")
}

func TestJudge(t *testing.T) {
	judged := func(t *testing.T) *bench {
		return building(t, func(s *Spec) { s.Judge = []string{"Reads well"} }).build("a").green()
	}
	t.Run("a verdict stands for its tree", func(t *testing.T) {
		b := judged(t).judge(false).build("a").green()
		b.build("b").green().judge(true).rests(Review, "", ExitMet)
		if !strings.HasPrefix(b.View().Digest, "The judge's digest.") {
			t.Errorf("digest: %s", b.View().Digest)
		}
	})
	pass, fail := Verdict{Check: 2, Pass: true, Reason: "yes"}, Verdict{Check: 2, Reason: "no"}
	for name, c := range map[string]struct {
		said []Verdict
		end  End
	}{
		"says nothing":        {nil, EndFinished},
		"says both":           {[]Verdict{pass, fail}, EndFinished},
		"passes, and crashes": {[]Verdict{pass}, EndFailed},
	} {
		t.Run(name, func(t *testing.T) {
			b := judged(t)
			for range 3 {
				for _, v := range c.said {
					b.send(Submit{About: b.at(ForJudge), Verdicts: []Verdict{v}})
				}
				b.end(ForJudge, Result{End: c.end})
			}
			b.rests(Halted, ReasonFailing, ExitHalted)
		})
	}
	t.Run("cannot decide a command", func(t *testing.T) {
		b := judged(t)
		b.refuses(Submit{About: b.at(ForJudge), Verdicts: []Verdict{{Check: 1, Pass: true, Reason: "x"}}}, FaultInvalid, "2 (Reads well)")
	})
}

func TestManualChecks(t *testing.T) {
	b := building(t, func(s *Spec) { s.Manual, s.MaxIterations = []string{"Looks right"}, 1 }).build("a").green()
	b.rests(Review, "", ExitWaiting, "Needs your check").refuses(Approve{}, FaultWaiting, "rondo tick fix 2")
	b.refuses(Tick{Check: 1}, FaultInvalid, "2 (Looks right)").send(Tick{Check: 2}).rests(Review, "", ExitMet)
	b.send(SendBack{Text: "Bluer"}).build("b").green().rests(Review, "", ExitWaiting)
}

func TestProposals(t *testing.T) {
	b := building(t)
	propose := func(n int) Propose {
		return Propose{About: b.at(ForBuild), Command: Command{Run: fmt.Sprint("lint ", n), About: "Lints"}}
	}
	b.send(propose(1)).refuses(propose(1), FaultRefused, "already").send(propose(2)).send(propose(3)).refuses(propose(4), FaultRefused, "3 proposals")
	b.build("a").green().rests(Halted, ReasonProposal, ExitWaiting)
	b.send(Decide{Check: 2}).send(Decide{Check: 3, Accept: true}).send(Decide{Check: 4})
	b.send(Sealed{About: b.at(ForSeal), Sealing: baseSealing}).green().rests(Review, "", ExitMet)
	if checks := b.View().Checks; len(checks) != 2 || checks[1].ID != 3 {
		t.Errorf("checks: %+v", checks)
	}
}

func TestEdit(t *testing.T) {
	b := building(t)
	with := func(change func(*Spec)) Edit {
		s := b.Spec
		change(&s)
		return Edit{Spec: s}
	}
	b.refuses(with(func(s *Spec) { s.MaxStalls = 9 }), FaultRefused, "rondo pause").send(with(func(s *Spec) { s.Name = "Another" }))
	b.build("a").green().refuses(with(func(s *Spec) { s.Hide = []string{"x"} }), FaultInvalid, "start-over")
	b.send(with(func(s *Spec) { s.MaxStalls = 9 })).rests(Review, "", ExitMet)
	b.send(with(func(s *Spec) { s.Check = []Command{{Run: "vet"}, {Run: "make test"}} })).rests(Halted, ReasonPaused, ExitHalted, "recheck")
	if checks := b.View().Checks; checks[0].ID != 2 || checks[1].ID != 1 {
		t.Errorf("ids moved: %+v", checks)
	}
	b.send(StartOver{}).counted(0).send(with(func(s *Spec) { s.Hide = []string{"x"} })).send(Start{}).at(ForSeal)
}

func TestRecheckCostsNoIteration(t *testing.T) {
	b := building(t).send(Pause{}).build("a").send(Recheck{}).round(ForRound, false).rests(Halted, ReasonPaused, ExitHalted)
	b.send(Recheck{On: "c-a", Commit: "c-mended", Tree: "mended", Originals: "o"}).resealed().green().rests(Review, "", ExitMet).counted(1)
	if b.Goal.Seal.Originals != "o" {
		t.Errorf("originals: %q", b.Goal.Seal.Originals)
	}
}

func TestLanding(t *testing.T) {
	approved := func(t *testing.T) *bench {
		return building(t, func(s *Spec) { s.MaxIterations = 1 }).build("a").green().send(Approve{})
	}
	moved := func(b *bench, conflicts ...string) *bench {
		return b.send(Combined{About: b.at(ForCombine), Base: "c-tip", BaseTree: "tip", Commit: "c-both", Tree: "both", Conflicts: conflicts})
	}
	t.Run("a moved base is checked first", func(t *testing.T) {
		b := moved(approved(t)).resealed().green()
		b.send(Landed{About: b.at(ForLand), Landing: Landing{Branch: "main", Commit: "c-landed"}}).rests(Done, "", ExitMet, "Merged into main")
	})
	t.Run("a failure together goes back, and to review again", func(t *testing.T) {
		moved(approved(t)).resealed().round(ForRound, false).build("c").green().rests(Review, "", ExitMet).counted(2)
	})
	t.Run("conflict markers never reach review", func(t *testing.T) {
		b := moved(approved(t), "README")
		b.send(Finished{About: b.at(ForBuild), Result: Result{End: EndFinished, Commit: "c-c", Tree: "c"}, Conflicts: []string{"README"}})
		b.resealed().round(ForRound, true).rests(Halted, ReasonOutOfIterations, ExitHalted)
	})
	t.Run("a refused merge stays in review", func(t *testing.T) {
		b := approved(t)
		b.send(Combined{About: b.at(ForCombine)}).end(ForLand, Result{End: EndFailed, Error: "a.go has uncommitted changes"})
		b.rests(Review, "", ExitError, "a.go").send(Approve{Way: ByBranch}).at(ForCombine)
	})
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

func TestDequeue(t *testing.T) {
	now := time.Now()
	at := func(id string, state State, reason Reason) *Loop {
		return &Loop{ID: id, State: state, Reason: reason, Spec: Spec{Profile: Profile{Agent: id[:1]}}}
	}
	queue := []*Loop{at("b2", Queued, ""), at("a1", Queued, ""), at("b1", Queued, "")}
	for name, c := range map[string]struct {
		others  []*Loop
		limited string
		want    string
	}{
		"free slots":            {nil, "", "a1 b1"},
		"one slot taken":        {[]*Loop{at("x", Running, "")}, "", "a1"},
		"waiting holds no slot": {[]*Loop{at("a0", Waiting, ReasonUsageLimit)}, "a", "b1 b2"},
		"two need the person":   {[]*Loop{at("x", Review, ""), at("y", Halted, ReasonBlocked)}, "", ""},
		"a stall asks nothing":  {[]*Loop{at("x", Review, ""), at("y", Halted, ReasonStalled)}, "", "a1 b1"},
	} {
		var got []string
		world := Input{At: now, Limits: map[string]time.Time{c.limited: now.Add(time.Hour)}}
		for _, l := range Dequeue(slices.Concat(c.others, queue), 2, 2, world) {
			got = append(got, l.ID)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: starts %v, want %s", name, got, c.want)
		}
	}
}

func TestGreenWorkOfAFailedBuildIsNoError(t *testing.T) {
	building(t).buildEnds("a", EndFailed).green().rests(Review, "", ExitMet)
}

func TestAnEditWithdrawsAnApproval(t *testing.T) {
	b := building(t).build("a").green().send(Approve{}).send(Pause{})
	b.send(Combined{About: b.at(ForCombine)}).rests(Halted, ReasonPaused, ExitHalted)
	b.edits(func(s *Spec) { s.Manual = []string{"Looks right"} }).send(Resume{}).rests(Review, "", ExitWaiting)
}

func TestNoBaselineOnAnAgentsWork(t *testing.T) {
	t.Run("a check accepted during the first build", func(t *testing.T) {
		b := building(t)
		b.send(Propose{About: b.at(ForBuild), Command: Command{Run: "lint", About: "Lints"}}).send(Decide{Check: 2, Accept: true})
		b.build("a").resealed().green().rests(Review, "", ExitMet)
	})
	t.Run("a check edited after it was stopped", func(t *testing.T) {
		b := building(t).send(Stop{}).build("a")
		b.edits(func(s *Spec) { s.Check = []Command{{Run: "other"}} }).send(Resume{}).resealed().at(ForBuild)
	})
}

func TestAMendedCheckNeedsNoFurtherIteration(t *testing.T) {
	b := building(t, func(s *Spec) { s.MaxIterations = 1 }).build("a").round(ForRound, false)
	b.edits(func(s *Spec) { s.Check = []Command{{Run: "other"}} }).send(Resume{}).resealed().green().rests(Review, "", ExitMet)
}

func TestAConflictWithoutMarkersCanBeLeftAsItIs(t *testing.T) {
	b := building(t).build("a").green().send(Approve{})
	b.send(Combined{About: b.at(ForCombine), Base: "c-tip", BaseTree: "tip", Commit: "c-both", Tree: "both", Conflicts: []string{"deleted"}})
	b.build("both").resealed().green().rests(Review, "", ExitMet)
}

func TestTheNumberInReviewIsThatOfTheWork(t *testing.T) {
	scores := func(b *bench, value float64) *bench {
		b.at(ForMeasure)
		return b.end(ForMeasure, Result{Checks: []CheckResult{{Passed: true, Values: slices.Repeat([]float64{value}, b.Work.Samples)}}})
	}
	measuring := func(t *testing.T) *bench {
		return building(t, func(s *Spec) { s.Minimize, s.Target = "bench", "70" })
	}
	reached := func(t *testing.T) *bench {
		return scores(scores(scores(measuring(t), 100).build("a").green(), 60), 60).rests(Review, "", ExitMet)
	}
	for name, change := range map[string]func(*bench) *bench{
		"sent back": func(b *bench) *bench { return b.send(SendBack{Text: "Tidy up"}).build("b") },
		"edited by hand": func(b *bench) *bench {
			return b.send(Recheck{On: "c-a", Commit: "c-b", Tree: "b"}).resealed()
		},
		"combined": func(b *bench) *bench {
			b.send(Approve{})
			return b.send(Combined{About: b.at(ForCombine), Base: "c-tip", BaseTree: "tip", Commit: "c-b", Tree: "b"}).resealed()
		},
	} {
		t.Run(name, func(t *testing.T) {
			if b := scores(change(reached(t)).green(), 65); b.Goal.Metric.Best != 65 || b.State != Review && b.Work.Purpose != ForLand {
				t.Errorf("still within the target: %s with %+v", b.State, b.Goal.Metric)
			}
			if b := scores(change(reached(t)).green(), 90); b.State == Review || b.Goal.Approval != nil {
				t.Errorf("short of the target: %s with %+v", b.State, b.Goal.Approval)
			}
		})
	}
	t.Run("a target that is met at the start", func(t *testing.T) {
		b := scores(measuring(t), 50).rests(Halted, ReasonAlreadyGreen, ExitHalted, "--target")
		scores(b.edits(func(s *Spec) { s.Target = "40" }).send(Resume{}), 50).at(ForBuild)
	})
	t.Run("a command that gives no number can be mended", func(t *testing.T) {
		b := measuring(t).end(ForMeasure, Result{}).rests(Halted, ReasonSetup, ExitHalted, "rondo edit fix")
		b.edits(func(s *Spec) { s.Pick = `(\d+) ns` }).send(Resume{}).at(ForMeasure)
	})
}

func TestANoteAnswersAQuestion(t *testing.T) {
	b := building(t)
	b.send(AskUser{About: b.at(ForBuild), Question: "Tabs?"}).build("a").send(AddNote{Text: "Spaces"}).send(Resume{})
	if want := []Note{{Text: "Spaces", Question: "Tabs?", Iteration: 2}}; !slices.Equal(b.Goal.Notes, want) {
		t.Errorf("notes: %+v", b.Goal.Notes)
	}
}

func TestANewGoalNeedsANewPlan(t *testing.T) {
	s := Defaults(KindPipeline)
	s.Text = "Tidy the docs"
	b := draft(t, s).send(Start{Sealing: &baseSealing}).end(ForBaseline, Result{}).end(ForPlan, Result{Reply: "Plan A"})
	b.edits(func(s *Spec) { s.Text = "Tidy the code" }).refuses(Approve{}, FaultRefused, "resume").send(Resume{}).at(ForPlan)
}
