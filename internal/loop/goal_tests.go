package loop

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/text"
)

// compared takes in the round with the original tests, and works out what the
// agent did to them. If it touched none, no check has run, and the round on its
// own files stands for this one.
func (m goalTransition) compared(w ActiveStep, e Finished, r Result) {
	g, lists := m.g, e.Tests
	if m.doubts(r, lists) {
		m.advance()
		return
	}
	g.Proof.Edited = slices.DeleteFunc(r.edited(), func(file string) bool { return file == m.Spec.Tasks }) // Its edits are Rondo's ticks.
	g.Proof.CIFiles = e.CIFiles
	if e.Change != nil {
		g.Proof.Change = *e.Change
		if e.Change.Files == 0 {
			g.Origin.Tree = g.Tree // Undoing uncommitted changes leaves nothing to land.
		}
	}
	if m.haltIfFlaky(w, r, false) {
		return
	}

	evidence := Evidence{Unlocked: firstNames(e.Unlocked)}
	lists.Added = map[int][]results.ID{}
	var (
		all     results.Comparison
		passing []results.ID
		failing []string
		awaited []string
		needed  bool
	)
	for _, c := range g.Commands() {
		work, counted := lists.Work[c.ID]
		runs := results.Runs{Baseline: lists.Baseline[c.ID], BaselinePassed: c.Baseline.Passed, Work: work, Originals: work, Waived: e.Waived}
		if len(r.Touched) > 0 {
			result, _ := r.check(c.ID)
			runs.Originals = result.report().FilledFrom(work)
			runs.OriginalsFailed = !result.NoTests && !result.Holds()
		}
		later, ok := m.awaitedTests(c, &runs)
		if !ok {
			return
		}
		awaited = results.Union(awaited, later)
		g.noteUnchecked(c, work)
		found := results.Compare(runs)
		if len(found.Unmended) > 0 {
			m.unmended(c, found.Unmended)
			return
		}
		needed = needed || runs.OriginalsFailed && len(found.Edited)+len(found.Removed)+len(found.Broken) == 0
		all.Merge(found)
		passing = results.Union(passing, work.With(results.Passed))
		failing = results.Union(failing, work.Failures())
		if !counted && g.isPartOfList() && !c.PassedBefore {
			evidence.StillRed = append(evidence.StillRed, c.About)
		} else if !counted {
			evidence.Uncounted = append(evidence.Uncounted, c.About)
		}
		if len(found.Added) > 0 {
			lists.Added[c.ID] = found.Added
		}
	}
	evidence.count(all, len(passing), slices.DeleteFunc(failing, func(name string) bool { return slices.Contains(awaited, name) }))
	evidence.Awaited = len(awaited)
	evidence.AwaitedTests = firstNames(awaited)
	switch {
	case needed && len(g.Proof.Edited) > 0:
		evidence.record(FilesNeeded, g.Proof.Edited)
	case needed:
		evidence.record(FilesNeeded, r.Touched)
	}
	evidence.record(BuildFilesEdited, r.BuildFiles)
	if m.IsList() {
		g.addTaskChanges(&evidence, r, e.TaskTests)
	}
	g.Proof.Originals, g.Proof.Evidence = true, evidence
	if !m.Spec.Measures() {
		g.Proof.WithNewTests = slices.Sorted(maps.Keys(lists.Added))
		g.useCarriedProof()
	}
	m.noteRewritten(r)
	m.do(KeepTests{Lists: lists})
	m.advance()
}

func (e *Evidence) count(found results.Comparison, passing int, failing []string) {
	e.Passed = passing
	e.Mended = len(found.Mended)
	e.Added, e.AddedTests = len(found.Added), firstNames(results.Names(found.Added))
	e.AddedSkipped = len(found.AddedSkipped)
	e.StillFailing, e.StillFailingTests = len(failing), firstNames(failing)
	e.record(TestsEdited, results.Names(found.Edited))
	e.record(TestsBroken, found.Broken)
	e.record(TestsSkipped, results.Names(found.Skipped))
	e.record(TestsRemoved, results.Names(found.Removed))
	e.record(TestsRenamed, results.Names(found.Renamed))
}

// edited returns the locked files that the agent changed, other than new tests.
func (r Result) edited() []string {
	return slices.DeleteFunc(slices.Clone(r.Touched), func(path string) bool { return slices.Contains(r.AddedTests, path) })
}

// unmended fails a check that passes only because some of its tests never run.
func (m goalTransition) unmended(c Check, places []string) {
	cause := fmt.Sprintf("%s did not load at the baseline, and no test there passes yet", text.List(places))
	m.failCheck(c, CheckResult{ID: c.ID, Run: c.Command.Run, Cause: cause})
}

// failCheck fails a check that had held, for what the round with the originals has shown.
func (m goalTransition) failCheck(c Check, result CheckResult) {
	m.g.check(c.ID).Status = Failed
	m.g.Failure = Failure{Checks: []CheckResult{result}}
	m.g.Proof.Reran, m.g.Proof.Clean = true, true
	m.say(Bad, "%s: %s", c.About, result.Cause)
	m.advance()
}

// noteRewritten records the locked files that the checks altered as they ran,
// apart from those that they altered at the baseline too.
func (m goalTransition) noteRewritten(r Result) {
	g := m.g
	for _, path := range r.Altered {
		if !slices.Contains(g.Scratch, path) && !slices.Contains(g.Proof.Rewritten, path) {
			g.Proof.Rewritten = append(slices.Clip(g.Proof.Rewritten), path)
		}
	}
	if g.Proof.Originals {
		e := &g.Proof.Evidence
		e.Changes = slices.DeleteFunc(slices.Clone(e.Changes), func(c TestChange) bool { return c.Kind == FilesRewritten })
		e.record(FilesRewritten, g.Proof.Rewritten)
		e.include(g.List.changes())
	}
}

// proved takes in the round of the new tests on the code as it was. It is
// evidence and not a condition, so one that could not be set up shows nothing.
func (m goalTransition) proved(r Result, lists TestLists) {
	p := &m.g.Proof
	p.WithNewTests, p.Tried = nil, r.End == EndFinished && r.SetupFailure == nil
	var proven, unbuilt []results.ID
	for _, result := range r.Checks {
		if !result.Passed {
			failed, notLoaded := results.Prove(lists.Added[result.ID], result.report())
			proven, unbuilt = results.Union(proven, failed), results.Union(unbuilt, notLoaded)
		}
	}
	p.Evidence.Proven, p.Evidence.Unbuilt = len(proven), len(unbuilt)
	m.advance()
}

// HasAccepted reports whether the person has accepted a test change.
func (g *Goal) HasAccepted(c TestChange) bool {
	return slices.ContainsFunc(g.Accepted, func(accepted TestChange) bool { return accepted.covers(c) })
}

// OpenChanges returns the test changes that the person has not accepted.
func (g *Goal) OpenChanges() []TestChange {
	return slices.DeleteFunc(slices.Clone(g.Proof.Evidence.Changes), g.HasAccepted)
}

// weakensTests reports whether there is a test change that no judge can allow.
func (g *Goal) weakensTests() bool {
	return slices.ContainsFunc(g.OpenChanges(), func(c TestChange) bool { return !c.Kind.Routine() })
}

// testsNeedPerson reports whether the work may land only if the person accepts its test changes.
func (g *Goal) testsNeedPerson() bool {
	if g.Following != nil && len(g.OpenChanges()) > 0 {
		return true // The judge's word is enough only where the person goes on to review the work.
	}
	verdict, _ := g.builtIn(ForTestChanges)
	return g.weakensTests() || len(g.changesToJudge()) > 0 && verdict.Status != Passed || g.taskChangesNeedPerson()
}

func describeChanges(changes []TestChange) string {
	var content string
	for _, c := range changes {
		content += " " + text.Sentence(c.String())
	}
	return content
}
