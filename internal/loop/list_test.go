package loop

import (
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/spec"
)

var (
	independent = []Task{{ID: "1"}, {ID: "2"}, {ID: "3"}}
	chained     = []Task{{ID: "1"}, {ID: "2", After: []string{"1"}}, {ID: "3", After: []string{"2"}}}
)

func tasksAtOnce(n int) func(*spec.Spec) { return func(s *spec.Spec) { s.Jobs = &n } }

// untilTurns does every step that is not an agent's turn, and returns the loops that then have one.
func (w *listWorld) untilTurns() []string {
	for {
		i := slices.IndexFunc(w.stepping(), func(id string) bool { return w.loops[id].ActiveStep.Kind.Role() == "" })
		if i < 0 {
			return w.stepping()
		}
		w.perform(w.stepping()[i])
	}
}

func (w *listWorld) shows(state State, reason Reason, tasks string) {
	w.t.Helper()
	v := w.list().View()
	var states []string
	for _, t := range v.Tasks {
		states = append(states, string(t.State))
	}
	if got := strings.Join(states, " "); v.State != state || v.Reason != reason || got != tasks {
		w.fatalf("the list is %s %s with %s, want %s %s with %s", v.State, v.Reason, got, state, reason, tasks)
	}
}

func TestTasksShareTheListsCap(t *testing.T) {
	w := newListWorld(t, independent, tasksAtOnce(2), func(s *spec.Spec) { s.MaxCost = new(4.0) })
	for _, id := range w.untilTurns() {
		if limit := *w.loops[id].Spec.MaxCost; limit != 2 {
			t.Errorf("one of two tasks may spend $%v of $4", limit)
		}
	}
	w.settle()
	w.shows(Halted, ReasonBudget, "done done pending")
	if spent := w.list().Usage.CostUSD; spent != 4 {
		t.Errorf("$%v is spent of $4", spent)
	}
	raised := w.list().Spec
	raised.MaxCost = new(6.0)
	w.must(listID, Edit{Spec: raised})
	w.must(listID, Resume{})
	w.settle()
	w.shows(Review, "", "done done done")
}

func TestATaskThatIsSignedOutStartsNoOther(t *testing.T) {
	w := newListWorld(t, independent)
	w.build(w.untilTurns()[0], EndLogin)
	w.settle()
	w.shows(Halted, ReasonLogin, "halted pending pending")
}

func TestASkippedTaskPassesOnWhatItWaitsFor(t *testing.T) {
	w := newListWorld(t, chained, tasksAtOnce(3))
	w.untilTurns()
	w.must(listID, Skip{Task: "2"})
	w.untilTurns()
	w.shows(Running, "", "running pending pending")
	w.settle()
	w.shows(Review, "", "done pending done")
}

func TestTasksThatNoJudgeDecidedWaitForThePerson(t *testing.T) {
	w := newListWorld(t, chained, func(s *spec.Spec) { s.NoJudge = true })
	w.build(w.untilTurns()[0], EndFinished)
	w.settle()
	w.shows(Halted, ReasonAlreadyGreen, "halted pending pending")
	w.must(listID, Resume{})
	w.settle()
	w.shows(Review, "", "done done done")
	if err := w.apply(listID, Approve{}); err == nil || !strings.Contains(err.Error(), "Tasks 1, 2") {
		t.Errorf("approving gave %v", err)
	}
}

func TestAFinishedTaskThatIsRewordedIsDoneAgain(t *testing.T) {
	w := newListWorld(t, chained)
	for w.list().Goal.List.Find("1") == nil || !w.list().Goal.List.Find("1").Done {
		w.doWell(w.stepping()[0])
	}
	w.must(listID, Pause{})
	w.settle()
	w.reworded = []string{"1"}
	w.must(listID, Resume{})
	w.settle()
	w.shows(Review, "", "done done done")
	if again := slices.DeleteFunc(w.list().Goal.List.Commits, func(c TaskCommit) bool { return c.Task != "1" }); len(again) != 2 {
		t.Errorf("task 1 has the commits %v", again)
	}
}

func TestFinishedTasksThatFailByThemselvesDoNotLand(t *testing.T) {
	w := newListWorld(t, independent[:2], func(s *spec.Spec) { s.MaxIterations = 1 })
	w.build(w.untilTurns()[0], EndFinished, "bug")
	w.settle()
	w.shows(Halted, ReasonOutOfIterations, "halted done")
	w.must(listID, Approve{})
	for w.list().ActiveStep.Kind != StepCombine {
		w.perform(listID)
	}
	moved := commitOf(filesOf(w.list().Commit), []string{"bug"})
	w.must(listID, Combined{About: About{Step: w.list().ActiveStep.ID}, Base: "newer", Originals: "newer", Commit: moved, Tree: moved})
	w.settle()
	w.shows(Halted, ReasonOutOfIterations, "halted done")
	if detail := w.list().Detail; !strings.Contains(detail, "did not land") {
		t.Errorf("the list says %q", detail)
	}
}

func TestABuilderThatAsksIsShownATestThatCouldWait(t *testing.T) {
	w := newListWorld(t, chained)
	id := w.untilTurns()[0]
	report := w.tests[id].Baseline[1]
	report.Tests = append(slices.Clip(report.Tests), results.Test{ID: results.ID{Name: "new"}, Outcome: results.Failed})
	round := Result{Checks: []CheckResult{{ID: 1, OnlyTestsFailed: true, Report: &report}}}
	w.build(id, EndFinished, "did-1")
	if w.loops[id].FeedbackOn(Finished{Result: round, Tests: w.tests[id]}).Green {
		t.Error("the builder is told that all is well")
	}
	w.end(id, round)
	if kind := w.loops[id].ActiveStep.Kind; kind != StepOriginals {
		t.Errorf("the round is followed by %s", kind)
	}
}
