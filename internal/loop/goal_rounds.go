package loop

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/text"
)

// checked takes in a round.
func (m goalTransition) checked(w ActiveStep, e Finished, r Result) {
	w.Clean = w.Clean || r.Reused
	switch {
	case w.Kind == StepProof && !w.Stale:
		m.proved(r, e.Tests)
	case r.End != EndFinished:
		m.haltOn(ReasonSetup, r)
	case w.Stale:
		m.advance()
	case w.Kind == StepBaseline:
		m.baselined(w, r)
	case w.Kind == StepRebaseline:
		m.rebaselined(r)
	case w.Kind == StepMeasure:
		m.measured(w, r)
	case w.Before != nil:
		m.comparedWithTaskTests(w, r, e.Tests)
	case w.Kind == StepOriginals:
		m.compared(w, e, r)
	default:
		m.checkedWork(w, r, e.Tests)
	}
}

// checkedWork takes in a round on the agent's own files.
func (m goalTransition) checkedWork(w ActiveStep, r Result, lists TestLists) {
	g := m.g
	retry, last := g.has(CheckCommand, Failed), g.Failure.Tests
	blamed := g.Streaks.Stalls > 0 && g.failedWarm()
	green := m.score(w, r, lists)
	if m.haltIfFlaky(w, r, retry) {
		return
	}
	switch obstacle, stuck := m.obstacle(r); {
	case !stuck:
		g.Obstacle = ""
	case obstacle.Key == g.Obstacle && !g.BuildAnyway:
		g.resetResults()
		m.haltSetup("The build did not mend what keeps the checks from running. "+obstacle.Text, r)
		return
	}

	reran := !slices.ContainsFunc(g.Failure.Checks, func(c CheckResult) bool { return !c.Reran })
	g.Proof.Reran = retry || reran || w.Kind == StepConfirm
	g.Proof.Clean = w.Clean || g.Proof.Clean && !green
	g.Proof.NoProgress = last != "" && last == g.Failure.Tests
	if green {
		m.noteRewritten(r)
		if !g.Proof.Originals {
			g.noteRound(r)
			m.do(KeepTests{Lists: TestLists{Baseline: lists.Baseline, Work: reportsOf(r.Checks)}})
		}
	}
	if green && w.Clean && blamed {
		g.Iteration--
		g.Streaks.Stalls = 0
		m.say(Info, "The failure came from files that an earlier round left, so the last build is not counted")
	}
	m.advance()
}

// excuse marks the failed checks that are allowed the failures that they had at
// the baseline, and have no others.
func (m goalTransition) excuse(r Result, lists TestLists) Result {
	if p := m.ActiveStep.Kind; p == StepBaseline || p == StepRebaseline {
		lists.Baseline = reportsOf(r.Checks)
	}
	r.Checks = slices.Clone(r.Checks)
	for i, result := range r.Checks {
		c := m.g.check(result.ID)
		switch baseline := lists.Baseline[result.ID]; {
		case c != nil && m.g.isPartOfList():
			r.Checks[i].Excused = m.excusedAsPart(*c, result, baseline)
		case c == nil || !m.lenient(*c):
		case result.NoTests:
			// A project that has no tests can still get a change that needs none.
			r.Checks[i].Excused = c.Source == Found && !baseline.Ran() && len(baseline.Unloaded) == 0 && c.Baseline.Counted
		case m.Spec.AllowFailing:
			r.Checks[i].Excused = noWorse(result, baseline)
		default:
			r.Checks[i].Excused = noWorse(result, baseline.WithoutFailuresIn(m.g.GoalTests))
		}
	}
	return r
}

func noWorse(r CheckResult, baseline results.Report) bool {
	now := r.report()
	return r.OnlyTestsFailed && baseline.Ran() && now.Ran() && len(now.FailuresSince(baseline)) == 0
}

// score sets each command check's status from a round, and reports whether
// all hold. A check that the round does not mention did not pass.
func (m goalTransition) score(w ActiveStep, r Result, lists TestLists) (green bool) {
	g := m.g
	g.Failure = Failure{Setup: r.SetupFailure, AsBefore: r.SetupFailure == nil}
	g.mark(CheckCommand, Failed)
	var failing []string
	for _, result := range r.Checks {
		c := g.check(result.ID)
		if c == nil || c.Status != Failed {
			continue
		}
		c.PassedBefore = result.Passed
		c.Counted = result.Report != nil
		if result.Holds() {
			c.Status = Passed
			continue
		}
		g.Failure.AsBefore = g.Failure.AsBefore && noWorse(result, lists.Baseline[c.ID])
		failing = append(failing, result.report().Failures()...)
		result.Report = nil
		if result.NoTests {
			result.Cause = "no test ran"
		}
		g.Failure.Checks = append(g.Failure.Checks, result)
	}
	if len(failing) > 0 && w.Kind != StepBaseline {
		g.Failure.Tests = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, failing)))
	}
	green = r.SetupFailure == nil && !g.has(CheckCommand, Failed)
	g.Failure.AsBefore = g.Failure.AsBefore && !green
	m.sayScore(w.Kind, r, green)
	return green
}

var roundTitles = map[StepKind]string{StepBaseline: "Baseline", StepRound: "Checks", StepConfirm: "On a clean checkout"}

func (m goalTransition) sayScore(p StepKind, r Result, green bool) {
	title, total := roundTitles[p], len(m.g.Commands())
	switch {
	case r.SetupFailure != nil:
		m.say(Bad, "%s: the setup step `%s` failed (%s)", title, r.SetupFailure.Run, r.SetupFailure.Cause)
	case total == 0:
	case green && m.g.isPartOfList() && slices.ContainsFunc(r.Checks, func(c CheckResult) bool { return c.Excused }):
		m.say(Info, "%s: nothing that passed before fails", title)
	case green && r.Reused:
		m.say(Good, "%s: %d/%[2]d pass%s, as an earlier round on the same files showed", title, total, r.testTotals())
	case green:
		m.say(Good, "%s: %d/%[2]d pass%s", title, total, r.testTotals())
	default:
		var failed []string
		for _, c := range m.g.Failure.Checks {
			failed = append(failed, fmt.Sprintf("%s (%s)", m.g.check(c.ID).About, c.Cause))
		}
		m.say(Bad, "%s: %d/%d pass; failed: %s", title, total-len(failed), total, text.List(failed))
	}
}

// testTotals counts the tests of a round in which every check holds.
func (r Result) testTotals() string {
	passed, excused := 0, 0
	for _, c := range r.Checks {
		passed += len(c.report().With(results.Passed))
		excused += len(c.report().Failures())
	}
	switch {
	case excused > 0:
		return fmt.Sprintf(" (%s, apart from %d that failed before any work)", text.Count(passed+excused, "test"), excused)
	case passed > 0:
		return " (" + text.Count(passed, "test") + ")"
	}
	if slices.ContainsFunc(r.Checks, func(c CheckResult) bool { return c.NoTests }) {
		return " (there is no test yet)"
	}
	return " (tests not counted)"
}

// check returns what one check did, and whether it ran.
func (r Result) check(id int) (CheckResult, bool) {
	if i := slices.IndexFunc(r.Checks, func(c CheckResult) bool { return c.ID == id }); i >= 0 {
		return r.Checks[i], true
	}
	return CheckResult{}, false
}
