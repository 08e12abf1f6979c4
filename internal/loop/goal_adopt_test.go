package loop

import (
	"strconv"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

// adopted returns a loop that is to land run 3 as a pull request.
func adopted(t *testing.T, e Adopt) *goalStory {
	t.Helper()
	e.Run, e.Tree, e.Sealing, e.Approve.Way = Run{Number: 3, Base: "c-base", Commit: "c-run"}, "run", baseSealing, ByPR
	e.Sealing.TestCommand, e.Sealing.Seal.Originals = "make test", "c-base"
	b := draft(t, goalSpec(func(s *spec.Spec) { s.Check = nil })).send(e)
	return b
}

// adopting goes on until the first round on the work is running.
func adopting(t *testing.T, e Adopt) *goalStory {
	t.Helper()
	b := adopted(t, e)
	return b.send(Combined{About: b.at(StepCombine), Base: "c-base"}).baselineOn("c-base").resealed()
}

func (b *goalStory) baselineOn(commit string) *goalStory {
	b.t.Helper()
	b.at(StepBaseline)
	if b.ActiveStep.Commit != commit {
		b.t.Fatalf("the baseline runs on %s", b.ActiveStep.Commit)
	}
	return b.round(StepBaseline, true)
}

func TestARunIsComparedOnlyWithTheLatestBase(t *testing.T) {
	moved := func(conflicts ...string) *goalStory {
		b := adopted(t, Adopt{})
		return b.send(Combined{
			About: b.at(StepCombine), Base: "c-tip", BaseTree: "tip", Originals: "c-tip", Commit: "c-both", Tree: "both", Conflicts: conflicts,
		})
	}
	moved().baselineOn("c-tip").resealed().round(StepRound, true).end(StepOriginals, Result{}).at(StepLand)

	b := moved("a.go").rests(Halted, ReasonNeedsWork, ExitHalted, "conflict")
	b.send(SendBack{Text: "Keep both"}).baselineOn("c-tip").resealed().at(StepBuild)
}

func TestAdoptedWorkLandsWithNoAgent(t *testing.T) {
	b := adopting(t, Adopt{Unattended: true}).green()
	b.send(Landed{About: b.at(StepLand), Landing: Landing{Branch: "rondo/fix", Commit: "c-new", URL: "pull/1"}})
	b.rests(Done, "", ExitMet, "pull/1").counted(0)
	if got, want := b.AsChild().Landing.Request, (OwnRequest{URL: "pull/1", Branch: "rondo/fix", Tip: "c-new"}); got != want {
		t.Errorf("the parent is told of %+v, want %+v", got, want)
	}
}

func TestAnUnattendedLandingWaitsOutAnOutage(t *testing.T) {
	offline := Result{End: EndOutage, Error: "could not reach origin"}
	b := adopting(t, Adopt{Unattended: true}).green()
	began := b.now
	b.end(StepLand, offline).waits(ReasonOutage, 15*time.Second)
	for b.State == Waiting {
		b.wake().end(StepLand, offline)
	}
	if took := b.now.Sub(began); took < 6*time.Hour || took > 7*time.Hour {
		t.Errorf("it gave up after %s", took)
	}
	b.rests(Review, "", ExitError, "did not land: could not reach origin")

	adopting(t, Adopt{}).green().end(StepLand, offline).rests(Review, "", ExitError, "did not land: could not reach origin")
}

func TestWorseWorkWaitsAndItsMendingNeedsANewApproval(t *testing.T) {
	b := adopting(t, Adopt{Unattended: true}).round(StepRound, false).rests(Halted, ReasonNeedsWork, ExitHalted, "worse")
	b.refuses(Approve{}, fault.KindRefused, "--unverified")
	b.send(Resume{}).build("mended").green().judge(true).rests(Review, "", ExitMet)
	if b.send(Approve{}); b.Goal.Approval.Way != ByPR || b.Goal.Approval.Unattended {
		t.Errorf("the approval is %+v, want the person's, for a pull request", b.Goal.Approval)
	}
}

func TestARunsTestChangesNeedThePerson(t *testing.T) {
	b := adopting(t, Adopt{Unattended: true}).round(StepRound, true).originalsFail("a_test.go")
	b.rests(Review, ReasonTestsChanged, ExitWaiting).refuses(Approve{}, fault.KindWaiting, "accept-tests")

	adopting(t, Adopt{Approve: Approve{AcceptTests: true}}).round(StepRound, true).originalsFail("a_test.go").at(StepLand)
}

func TestWhichRunsLandByThemselves(t *testing.T) {
	d := saved(t, func(s *spec.Spec) { s.Land = "pr" })
	d.run(Result{Commit: "tip"}).run(Result{End: EndFailed, Commit: "half"})
	d.wake(0).fetch("tip").send(Report{About: d.at(StepRun), Outcome: OutcomeFailed}).end(StepRun, Result{Commit: "given-up"})
	d.history("completed failed completed", "failed failed")

	for n := range maxOpenLandings {
		child := Child{ID: strconv.Itoa(n), State: Review, AtRest: true, Landing: ChildLanding{Run: 4 + n}}
		d.run(Result{Commit: "work"}).send(ChildChanged{Child: child}).send(ChildStarted{About: d.at(StepHandOver), Child: child})
	}
	d.run(Result{Commit: "more"}).history("completed failed completed completed completed completed completed", "failed failed attention")
}
