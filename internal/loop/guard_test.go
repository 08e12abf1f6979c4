package loop

import (
	"fmt"
	"math/bits"
	"slices"
	"testing"

	"github.com/rondo/rondo/internal/spec"
)

func guarding(t *testing.T) *scheduleStory {
	t.Helper()
	return saved(t, func(s *spec.Spec) { s.Text, s.Check = "", []spec.Command{{Run: "make test"}} })
}

func guardRound(passed bool) Result { return Result{Checks: []CheckResult{{ID: 1, Passed: passed}}} }

func TestAGuardFindsTheFirstBadCommit(t *testing.T) {
	for n := 1; n <= 20; n++ {
		var commits []string
		for i := range n {
			commits = append(commits, fmt.Sprint("c", i))
		}
		for bad := range n {
			d, rounds := guarding(t).wake(0).fetch(commits[n-1], commits...).end(StepRound, guardRound(false)), 0
			for ; d.ActiveStep.Kind == StepBisect; rounds++ {
				d.end(StepBisect, guardRound(slices.Index(commits, d.ActiveStep.Commit) < bad))
			}
			d.send(ChildStarted{About: d.at(StepRepair), Child: Child{Slug: "mend"}}).history("completed", "attention")
			d.says(d.runs[1].Summary, "the repair mend is queued. The first bad commit is "+commits[bad]+".")
			if rounds > bits.Len(uint(n-1)) {
				t.Errorf("%d rounds for %d commits", rounds, n)
			}
		}
	}
}

func TestAGuardPassesOverACommitThatCannotBeSetUp(t *testing.T) {
	d := guarding(t).wake(0).fetch("b", "a", "b").end(StepRound, guardRound(false)).end(StepBisect, Result{SetupFailure: &CheckResult{}})
	d.at(StepRepair)
	d.says(d.runs[1].Remarks[0], "left out")
}

func TestAGuardThatIsCutShortLooksAgain(t *testing.T) {
	d := guarding(t).wake(0).fetch("a", "a").end(StepRound, guardRound(false)).end(StepRepair, Result{End: EndInterrupted})
	// The repair was made all the same.
	d.send(ChildChanged{Child: Child{ID: "child", Slug: "mend", State: Queued}})
	d.wake(0).fetch("a", "a").end(StepRound, guardRound(false)).wake(0).fetch("a").history("interrupted completed skipped", "")
	d.wake(0).fetch("b", "a", "b").end(StepRound, guardRound(true))
	d.send(ChildChanged{Child: Child{ID: "child", Slug: "mend", State: Done}}).end(StepWithdraw, Result{})
	d.says(d.runs[4].Summary, "the repair mend is closed")
	if len(d.Children) > 0 {
		t.Errorf("it still has %v", d.Children)
	}
}

func TestAGuardNeedsNoTokens(t *testing.T) {
	d := guarding(t)
	d.world.DaySpent = true
	d.world.Limits["claude"] = d.world.At.AddDate(0, 0, 1)
	d.wake(0).fetch("a", "a").end(StepRound, guardRound(true)).history("completed", "")
}
