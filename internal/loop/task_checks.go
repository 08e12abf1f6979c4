package loop

import (
	"slices"

	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/text"
)

// Part of a list's work cannot be held to what the whole must do. It need only leave each check no worse than it found it,
// and a task may add tests that fail until a later one.

// isPartOfList reports whether the work is a task's, or the finished tasks of a halted list.
func (g *Goal) isPartOfList() bool { return g.Task != nil || g.List.Partial != nil }

// excusedAsPart reports whether such work may leave a check failing as it does.
func (m goalTransition) excusedAsPart(c Check, result CheckResult, baseline results.Report) bool {
	now := result.report()
	switch {
	case result.Passed:
		return false
	case result.NoTests:
		return !baseline.Ran() && len(baseline.Unloaded) == 0
	case len(now.FailuresSince(baseline)) > 0:
		return m.mayAwait(now, baseline)
	case result.OnlyTestsFailed:
		return true
	}
	return c.Baseline.Broken && (now.Ran() || !baseline.Ran())
}

// mayAwait reports whether the new failures of a round can be those of tests that wait for a later task. The round with the
// originals then shows whether they come from new tests alone.
func (m goalTransition) mayAwait(now, baseline results.Report) bool {
	switch {
	case m.g.Task == nil, m.g.Task.Last:
		return false
	case m.ActiveStep.Kind == StepOriginals:
		return len(now.Regressions(baseline)) == 0
	}
	return !now.FailsWhatPassed(baseline)
}

// noteRound keeps a task's round in which every check held, for its list to hand on.
func (g *Goal) noteRound(r Result) {
	if g.Task == nil {
		return
	}
	g.Task.Round = slices.Clone(r.Checks)
	for i, result := range r.Checks {
		g.Task.Round[i].Report = nil
		if result.Passed {
			g.Task.Round[i].Extract = ""
		}
	}
}

// LastRound returns that round with its lists of tests.
func (a Assignment) LastRound(lists TestLists) []CheckResult {
	round := slices.Clone(a.Round)
	for i, result := range round {
		if report, counted := lists.Work[result.ID]; counted {
			round[i].Report = &report
		}
	}
	return round
}

// awaitedTests returns the failures that a task has added to a check. It reports false, and fails the check, if one of them is
// there without the task's new tests too, and so comes from its code.
func (m goalTransition) awaitedTests(c Check, runs *results.Runs) ([]string, bool) {
	g := m.g
	awaited := runs.Work.FailuresSince(runs.Baseline)
	if g.Task == nil || len(awaited) == 0 {
		return nil, true
	}
	broken := slices.DeleteFunc(runs.Originals.Regressions(runs.Baseline), func(name string) bool { return !slices.Contains(awaited, name) })
	if len(broken) > 0 {
		result, _ := Result{Checks: g.Task.Round}.check(c.ID)
		result.Cause = "failing even without the new tests: " + text.List(broken)
		m.failCheck(c, result)
		return nil, false
	}
	// A new test that does not build, or that crashes, keeps others from running. They pass without it, and were not edited.
	if len(g.Proof.Edited) == 0 && !runs.OriginalsFailed {
		runs.Waived = slices.Concat(runs.Waived, runs.Originals.With(results.Passed))
	}
	return awaited, true
}

// noteUnchecked records the locked files that a task has edited, and whose tests a failing check did not get to.
func (g *Goal) noteUnchecked(c Check, work results.Report) {
	if g.Task == nil || c.PassedBefore {
		return
	}
	for _, file := range g.Proof.Edited {
		if !work.Ran() || slices.ContainsFunc(work.Unloaded, results.ID{File: file}.In) {
			g.Proof.Unchecked = results.Union(g.Proof.Unchecked, []string{file})
		}
	}
}
