package loop

import (
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/spec"
)

// ran is the result of check 1, from words: "a" passed, "-a" failed, "~a" was
// skipped, and "!f" is a file that does not load. "f/a" lies in the file f.
func ran(tests string) Result {
	var report results.Report
	for _, word := range strings.Fields(tests) {
		test := results.Test{ID: results.ID{Name: strings.TrimLeft(word, "-~!")}, Outcome: results.Passed}
		if file, name, ok := strings.Cut(test.Name, "/"); ok {
			test.File, test.Name = file, name
		}
		switch word[0] {
		case '!':
			report.Unloaded = append(report.Unloaded, test.Name)
			continue
		case '-':
			test.Outcome = results.Failed
		case '~':
			test.Outcome = results.Skipped
		}
		report.Tests = append(report.Tests, test)
	}
	failed := len(report.Failures()) > 0
	return Result{Checks: []CheckResult{{
		ID: 1, Run: "make test", Report: &report, Reran: true,
		Passed: !failed && report.Ran(), OnlyTestsFailed: failed, NoTests: !failed && !report.Ran(),
	}}}
}

func (b *goalStory) tested(p StepKind, tests string) *goalStory {
	b.t.Helper()
	return b.end(p, ran(tests))
}

func (b *goalStory) testedOriginals(tests string) *goalStory {
	b.t.Helper()
	r := ran(tests)
	r.Touched = []string{"x_test.go"}
	return b.end(StepOriginals, r)
}

func (b *goalStory) shows(lines ...string) {
	b.t.Helper()
	if got := Wording.Evidence(b.Loop); !slices.Equal(got, lines) {
		b.t.Fatalf("the evidence is %q, want %q", got, lines)
	}
}

// fromASentence returns a loop with a check that Rondo found, after its baseline.
func fromASentence(t *testing.T, baseline string, change ...func(*spec.Spec)) *goalStory {
	t.Helper()
	sealing := baseSealing
	sealing.TestCommand = "make test"
	s := goalSpec(append(change, func(s *spec.Spec) { s.Check = nil })...)
	return draft(t, s).send(Start{Sealing: &sealing}).tested(StepBaseline, baseline)
}

func TestASentenceIsEnough(t *testing.T) {
	b := fromASentence(t, "a b -db").build("a").tested(StepRound, "a b -db new1 new2").testedOriginals("a b -db")
	b.tested(StepProof, "a b -db -new1 -new2").judge(true).rests(Review, "", ExitMet).shows(
		"2 tests pass, as before",
		"2 new tests, and each fails without this change",
		"1 test was failing before and still is: db",
		"The judge finds the goal met")
}

func TestTheProofStandsOnANewerBase(t *testing.T) {
	combined := func(work string) *goalStory {
		b := fromASentence(t, "a").build("a").tested(StepRound, "a new").testedOriginals("a").tested(StepProof, "a -new").judge(true)
		b.send(Approve{})
		b.send(Combined{About: b.at(StepCombine), Base: "c-tip", BaseTree: "tip", Originals: "c-tip", Commit: "c-both", Tree: "both"})
		return b.resealed().tested(StepRebaseline, "a b").tested(StepRound, work).testedOriginals("a b")
	}
	b := combined("a b new")
	b.at(StepLand)
	b.shows("2 tests pass, as before", "1 new test, and it fails without this change", "The judge finds the goal met")

	combined("a b other").at(StepProof)
}

func TestWhoDecidesTheGoal(t *testing.T) {
	passed := func(t *testing.T, change ...func(*spec.Spec)) *goalStory {
		return fromASentence(t, "a", change...).build("a").tested(StepRound, "a").end(StepOriginals, Result{})
	}
	t.Run("the judge, who can send it back", func(t *testing.T) { passed(t).judge(false).at(StepBuild) })
	t.Run("the person, under no-judge", func(t *testing.T) {
		passed(t, func(s *spec.Spec) { s.NoJudge = true }).rests(Review, "", ExitWaiting, GoalIsMet).send(Tick{Check: 2}).rests(Review, "",
			ExitMet)
	})
	t.Run("the person, after two tries with no verdict", func(t *testing.T) {
		passed(t).end(StepJudge, Result{}).end(StepJudge, Result{End: EndFailed}).rests(Review, "", ExitWaiting, GoalIsMet)
	})
	t.Run("the judge again, once the goal is edited", func(t *testing.T) {
		passed(t).judge(true).edits(func(s *spec.Spec) { s.Text = "More" }).send(Resume{}).at(StepJudge)
	})
	t.Run("the judge, if a given check was red only for want of tests", func(t *testing.T) {
		b := draft(t, goalSpec()).send(Start{Sealing: &baseSealing}).tested(StepBaseline, "")
		b.build("a").tested(StepRound, "new").testedOriginals("").tested(StepProof, "!.").judge(true).rests(Review, "", ExitMet).
			shows("1 new test, which does not build without this change", "The judge finds the goal met")
	})
}

func TestAProjectWithNoTestsCanGetAChangeThatNeedsNone(t *testing.T) {
	b := fromASentence(t, "").build("a").tested(StepRound, "").end(StepOriginals, Result{}).judge(true)
	b.rests(Review, "", ExitMet).shows("No test ran, as before", "The judge finds the goal met")
}

func TestEachTestIsCountedOnce(t *testing.T) {
	twice := func(tests string) Result {
		r := ran(tests)
		r.Checks, r.Touched = append(r.Checks, r.Checks[0]), []string{"x_test.go"}
		r.Checks[1].ID = 2
		return r
	}
	b := draft(t, goalSpec(func(s *spec.Spec) { s.Check = []spec.Command{{Run: "all"}, {Run: "some"}} })).send(Start{Sealing: &baseSealing})
	b.end(StepBaseline, twice("a b old/moved")).build("a").end(StepRound, twice("a b new/moved c ~d"))
	b.end(StepOriginals, twice("a -b old/moved")).end(StepProof, twice("a b -c")).shows(
		"2 tests pass, as before", "1 new test, and it fails without this change", "1 new test is skipped", "1 test changed: b",
		"1 test renamed or removed, whose original still passes: moved (old)")
}

func TestNoWorseThanTheBaseline(t *testing.T) {
	for _, worse := range []string{"-a -db", "a -db -new", "a -db -db", "a -db !file", "", "!."} {
		t.Run(worse, func(t *testing.T) { fromASentence(t, "a -db").build("a").tested(StepRound, worse).at(StepBuild) })
	}
	t.Run("a baseline that runs no test halts, and must then pass whole", func(t *testing.T) {
		b := fromASentence(t, "!file").rests(Halted, ReasonSetup, ExitHalted, "without running a test")
		b.send(Resume{}).tested(StepBaseline, "!file").build("a").tested(StepRound, "a !file").at(StepBuild)
	})
	t.Run("a given check must pass whole, and the halt offers allow-failing", func(t *testing.T) {
		b := draft(t, goalSpec(func(s *spec.Spec) { s.MaxIterations = 1 })).send(Start{Sealing: &baseSealing}).tested(StepBaseline, "-a -db")
		b.build("a").tested(StepRound, "a -db").rests(Halted, ReasonOutOfIterations, ExitHalted, "--allow-failing")
		b.edits(func(s *spec.Spec) { s.AllowFailing = true }).send(Resume{}).resealed().tested(StepRound, "a -db").end(StepOriginals, Result{})
		b.judge(true).rests(Review, "", ExitMet).counted(1)
	})
}

func TestTestChanges(t *testing.T) {
	for _, c := range []struct {
		name, baseline, work, originals, line string
		exit                                  int
	}{
		{"edited", "a b", "a b", "a -b", "1 test changed: b", ExitWaiting},
		{"edited, though it failed before", "a -b", "a b", "a -b", "1 test changed: b", ExitWaiting},
		{"deleted while it fails", "a b", "a", "a -b", "1 test removed: b", ExitWaiting},
		{"gone with the originals too", "a b", "a", "a", "1 test removed: b", ExitWaiting},
		{"one of two with the same name is gone", "a a", "a", "a", "1 test removed: a", ExitWaiting},
		{"skipped from outside", "a b", "a ~b", "a ~b", "1 test now skipped: b", ExitWaiting},
		{"skipped by an edit", "a b", "a ~b", "a b", "1 test now skipped: b", ExitWaiting},
		{"skipped, and not loaded before", "a !f", "a f/b ~f/c", "a f/b ~f/c", "1 test now skipped: c (f)", ExitWaiting},
		{"the originals do not build", "a f/b", "a f/b", "a !f", "The original tests no longer build or load in: f", ExitWaiting},
		{"removed while it passes", "a b", "a", "a b", "1 test renamed or removed, whose original still passes: b", ExitMet},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := fromASentence(t, c.baseline).build("a").tested(StepRound, c.work).testedOriginals(c.originals).judge(true).counted(1)
			if got := b.View().ExitCode(); got != c.exit || b.State != Review || len(b.Goal.OpenChanges()) != 1 ||
				!slices.Contains(Wording.Evidence(b.Loop), c.line) {
				t.Errorf("%s with exit %d, and the evidence %q", b.State, got, Wording.Evidence(b.Loop))
			}
		})
	}
	t.Run("a new test that is skipped is none", func(t *testing.T) {
		fromASentence(t, "a ~b").build("a").tested(StepRound, "a ~b ~new").testedOriginals("a ~b").judge(true).rests(Review, "", ExitMet)
	})
	t.Run("a file that did not load is mended only once a test in it passes", func(t *testing.T) {
		fromASentence(t, "a !f").build("a").tested(StepRound, "a ~f/b").end(StepOriginals, Result{}).at(StepBuild)
	})
	t.Run("a routine one waits for the person if no judge speaks", func(t *testing.T) {
		b := building(t, func(s *spec.Spec) { s.NoJudge = true }).build("a").round(StepRound, true)
		b.end(StepOriginals, Result{BuildFiles: []string{"CMakeLists.txt"}}).rests(Review, ReasonTestsChanged, ExitWaiting, "CMakeLists.txt")
	})
	t.Run("a loop with a number drops the attempt", func(t *testing.T) {
		b := building(t, func(s *spec.Spec) { s.Minimize = "bench" })
		b.end(StepMeasure, Result{Checks: []CheckResult{{Passed: true, Values: make([]float64, baselineSamples)}}})
		b.build("a").round(StepRound, true).originalsFail("x_test.go").at(StepBuild)
		if b.Commit != "c-base" {
			t.Errorf("it goes on from %s", b.Commit)
		}
	})
}

func TestDecidingOnTestChanges(t *testing.T) {
	asked := func(t *testing.T) *goalStory {
		return building(t).build("a").round(StepRound, true).originalsFail("x_test.go")
	}
	waiting := func(t *testing.T) *goalStory {
		return asked(t).judge(true).rests(Review, ReasonTestsChanged, ExitWaiting, "x_test.go").counted(1)
	}
	t.Run("the judge refuses them", func(t *testing.T) { asked(t).judge(false).at(StepBuild) })
	t.Run("the judge gives no verdict", func(t *testing.T) {
		asked(t).end(StepJudge, Result{}).end(StepJudge, Result{}).rests(Review, ReasonTestsChanged, ExitWaiting)
	})
	t.Run("accepted, and they survive a clean merge", func(t *testing.T) {
		b := waiting(t).refuses(Approve{}, fault.KindWaiting, "--accept-tests").send(Approve{AcceptTests: true})
		b.send(Combined{About: b.at(StepCombine), Base: "c-tip", BaseTree: "tip", Commit: "c-both", Tree: "both"}).resealed()
		b.round(StepRound, true).originalsFail("x_test.go").at(StepLand)
		b.shows("make test passes (tests not counted)", "The checks pass only with the agent's edits to: x_test.go (accepted)")
	})
	t.Run("others that a merge brings are asked about", func(t *testing.T) {
		b := waiting(t).send(Approve{AcceptTests: true})
		b.send(Combined{About: b.at(StepCombine), Base: "c-tip", BaseTree: "tip", Commit: "c-both", Tree: "both"}).resealed()
		b.round(StepRound, true).originalsFail("y_test.go").judge(true).rests(Review, ReasonTestsChanged, ExitWaiting, "y_test.go")
	})
	t.Run("refused", func(t *testing.T) {
		b := waiting(t).send(SendBack{Text: "No", RestoreTests: &Restoration{On: "c-a", Commit: "c-back", Tree: "back"}})
		b.at(StepBuild)
		if b.Commit != "c-back" || !strings.Contains(b.Goal.Notes[0].Text, "x_test.go") {
			t.Errorf("at %s, with the notes %+v", b.Commit, b.Goal.Notes)
		}
	})
	t.Run("unlocked", func(t *testing.T) {
		waiting(t).send(Resume{Unlock: []string{"x_test.go"}}).resealed().green().rests(Review, "", ExitMet).counted(1)
	})
}

func TestUnverifiedLanding(t *testing.T) {
	halted := func(t *testing.T) *goalStory {
		return building(t, func(s *spec.Spec) { s.MaxIterations = 1 }).build("a").round(StepRound, false)
	}
	b := halted(t).refuses(Approve{}, fault.KindRefused, "--unverified").send(Approve{Unverified: true})
	b.send(Combined{About: b.at(StepCombine), Base: "c-tip", Commit: "c-both", Tree: "both"})
	b.send(Landed{About: b.at(StepLand), Landing: Landing{Branch: "main", Commit: "c-landed"}}).rests(Done, "", ExitMet, "Unverified")

	b = halted(t).send(Approve{Unverified: true})
	b.send(Combined{About: b.at(StepCombine), Commit: "c-both", Conflicts: []string{"f"}}).rests(Halted, ReasonOutOfIterations, ExitHalted,
		"conflicts")
}
