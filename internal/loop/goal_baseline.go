package loop

import (
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// Baseline is what a command check did before any work.
type Baseline struct {
	// Current is set while the stored list of its tests is that of the present
	// originals and setup steps.
	Current bool `json:"current,omitempty"`
	// Tried is set once it has run. Red says that it has failed on the originals,
	// for more than want of tests, so that its passing says something of the goal.
	Tried bool `json:"tried,omitempty"`
	Red   bool `json:"red,omitempty"`
	// Passed is the result of its latest run there. Counted says that a test runner was seen.
	Passed  bool `json:"passed,omitempty"`
	Counted bool `json:"counted,omitempty"`
	// Broken says that it failed for more than its failed tests, or want of any.
	Broken bool `json:"broken,omitempty"`
	// Reused says that it did not run, since an earlier round stood in for it.
	Reused bool `json:"reused,omitempty"`
	// Failures counts the tests that failed, and Failing names the first few.
	Failures int      `json:"failures,omitempty"`
	Failing  []string `json:"failing,omitempty"`
}

// lenient reports whether a check need only be no worse than at the baseline.
func (m goalTransition) lenient(c Check) bool { return c.Source == Found || m.Spec.AllowFailing }

// doubtsBaseline reports whether the agent is stuck on failed tests that a baseline would excuse, and the baseline
// never ran. They may have begun to fail since the round that stood in for it, as when a service has stopped.
func (m goalTransition) doubtsBaseline() bool {
	g := m.g
	return slices.ContainsFunc(g.Commands(), func(c Check) bool { return c.Status == Failed && c.Baseline.Reused && m.lenient(c) }) &&
		g.Failure.Tests != "" && (g.Proof.NoProgress || m.limit().Reason != "")
}

// takeBaselines records what each check did on the originals.
func (m goalTransition) takeBaselines(r Result, first bool) {
	for _, c := range m.g.Commands() {
		result, ran := r.check(c.ID)
		report := result.report()
		failures := report.Failures()
		m.g.check(c.ID).Baseline = Baseline{
			Current: true, Tried: true, Red: c.Baseline.Red && !first || !result.Passed && !result.NoTests,
			Passed: result.Passed, Counted: ran && result.Report != nil, Broken: !result.Passed && !result.NoTests && !result.OnlyTestsFailed,
			Reused: r.Reused, Failures: len(failures), Failing: firstNames(failures),
		}
	}
	m.do(KeepTests{Lists: TestLists{Baseline: reportsOf(r.Checks)}})
}

// staleBaselines asks for the checks to be run on the originals again. One
// whose tests are not counted has no list that could go out of date.
func (g *Goal) staleBaselines() {
	for i, c := range g.Checks {
		if c.Baseline.Counted || c.Counted {
			g.Checks[i].Baseline.Current = false
		}
	}
}

// baselined takes in the first round, and halts if no agent should be paid for.
func (m goalTransition) baselined(w ActiveStep, r Result) {
	g := m.g
	m.takeBaselines(r, true)
	m.score(w, r, TestLists{})
	if m.haltIfFlaky(w, r, false) {
		return
	}
	g.Scratch = r.Altered
	obstacle, stuck := m.obstacle(r)
	g.Obstacle = obstacle.Key
	if !stuck {
		obstacle.Text, stuck = m.closedOut(r)
	}
	if g.Adopted() {
		g.checkAdoptedWork()
	}
	switch {
	case m.State == Planning:
	case stuck && !g.BuildAnyway:
		m.haltSetup(obstacle.Text, r)
		return
	case m.Spec.IfRed && g.startedGreen():
		m.halt(ReasonAlreadyGreen, "Every check passes already, so there is nothing to repair.",
			next.Remove.To("Remove the loop"))
		return
	}
	g.Baselined = true
	g.reconcile(m.Spec)
	m.keepRound(r.Checks)
	if m.State != Planning && !m.IsTask() {
		m.sayWhatMustPassWhole(r)
		m.sayWhoDecides()
	}
	m.advance()
}

// rebaselined takes in a later round on the originals.
func (m goalTransition) rebaselined(r Result) {
	m.takeBaselines(r, false)
	m.g.resetResults()
	m.advance()
}

func (g *Goal) startedGreen() bool {
	return !slices.ContainsFunc(g.Commands(), func(c Check) bool { return !c.Baseline.Passed })
}

// sayWhatMustPassWhole warns of a failure that cannot be excused, since it is more than failed tests.
func (m goalTransition) sayWhatMustPassWhole(r Result) {
	for _, c := range m.g.Commands() {
		if result, _ := r.check(c.ID); m.lenient(c) && !result.Passed && !result.NoTests && !result.OnlyTestsFailed {
			m.say(Warn, "`%s` stops early, or fails outside its tests, so all of it will have to pass", c.Command.Run)
		}
	}
}

func (m goalTransition) sayWhoDecides() {
	c, added := m.g.builtIn(ForTheGoal)
	if !added {
		return
	}
	who := "a judge will decide whether the goal is met"
	if c.Kind == CheckManual {
		who = "you will be asked whether the goal is met"
	}
	if len(m.g.Commands()) == 0 {
		m.say(Warn, "There is no check to run, so %s", who)
		return
	}
	m.say(Info, "Passing these checks will not show that the work is done, so %s", who)
}

// obstacle is what keeps the checks from running at all.
type obstacle struct {
	// Key is the same for two rounds that met it in the same way.
	Key, Text string
}

func (m goalTransition) obstacle(r Result) (obstacle, bool) {
	describe := func(c CheckResult, format string) (obstacle, bool) {
		return obstacle{Key: c.Run + "\n" + c.Cause, Text: fmt.Sprintf(format, c.Run, c.Cause) + text.TellingLine(c.Extract)}, true
	}
	if r.SetupFailure != nil {
		return describe(*r.SetupFailure, "The setup step `%s` failed (%s).")
	}
	for _, c := range m.g.Commands() {
		result, _ := r.check(c.ID)
		switch report := result.report(); {
		case result.Passed, result.NoTests:
		case result.Exit == ExitNotFound:
			return describe(result, "The check `%s` needs a program that is not installed (%s).")
		// A run that failed before it wrote its report is an ordinary red baseline.
		case report.Unreadable != "" && (result.Exit == 0 || !report.Unfinished):
			return describe(result, "The tests of `%s` cannot be listed (%s).")
		case m.lenient(c) && !report.Ran() && !m.IsTask():
			return describe(result, "The check `%s` fails without running a test (%s), so there is nothing to compare the work with.")
		}
	}
	return obstacle{}, false
}

func (m goalTransition) haltSetup(what string, r Result) {
	actions := append(r.closed().lend(m.Spec.With), next.Edit.To("Mend that, or change the loop"), next.Resume.To("Go on either way"))
	m.halt(ReasonSetup, what, actions...)
}
