package loop

import (
	"slices"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/text"
)

// A list's last round finds what was done to the first originals. What a task did to the tests of an earlier task shows only in
// that task's own rounds, so the sign-off is on both.

// changes returns the test changes of all the tasks, until they have landed.
func (l List) changes() (all []TestChange) {
	if l.Landed {
		return nil
	}
	for _, t := range l.Tasks {
		all = mergeChanges(all, t.Changes)
	}
	return all
}

// addTaskChanges adds to the evidence of a list's round with the first originals what that round cannot see.
func (g *Goal) addTaskChanges(e *Evidence, r Result, editedSince []string) {
	g.Proof.ToOriginals = e.Changes
	e.include(g.List.changes())
	seen := slices.Concat(r.edited(), r.BuildFiles)
	unchecked := results.Union(g.List.Unchecked, editedSince)
	e.record(FilesUnchecked, slices.DeleteFunc(unchecked, func(file string) bool { return slices.Contains(seen, file) }))
	g.Proof.Before = nil
	for i, c := range g.List.Commits {
		// The last task's own round has tried its originals on this work, unless the list has built since.
		if c.EditsTaskTests && (i < len(g.List.Commits)-1 || g.Iteration > 0) {
			g.Proof.Before = append(g.Proof.Before, c)
		}
	}
}

// comparedWithTaskTests takes in a round with the tests as they were before a task edited those of an earlier one. The first
// originals lack them, so only this shows that one task weakened such a test, and a later one broke what it had checked.
func (m goalTransition) comparedWithTaskTests(w ActiveStep, r Result, lists TestLists) {
	if m.haltIfFlaky(w, r, false) {
		return
	}
	var all results.Comparison
	var found Evidence
	for _, result := range r.Checks {
		work, counted := lists.Work[result.ID]
		if counted {
			all.Merge(results.Compare(results.Runs{Work: work, Originals: result.report(), OriginalsFailed: !result.Passed}))
		} else if c := m.g.check(result.ID); c != nil && c.PassedBefore && !result.Passed {
			found.include([]TestChange{{Kind: FilesNeeded, Count: len(r.Touched), Names: firstNames(r.Touched)}})
		}
	}
	found.record(TestsEdited, results.Names(all.Edited))
	found.record(TestsBroken, all.Broken)
	found.record(TestsRemoved, results.Names(all.Removed))
	m.g.Proof.Evidence.include(found.Changes)
	m.g.Proof.Before = m.g.Proof.Before[1:]
	m.advance()
}

func mergeChanges(changes, more []TestChange) []TestChange {
	e := Evidence{Changes: changes}
	e.include(more)
	return e.Changes
}

// include records those of the changes that the evidence does not have yet.
func (e *Evidence) include(changes []TestChange) {
	for _, c := range changes {
		if fresh := without([]TestChange{c}, e.Changes); len(fresh) > 0 {
			e.recordChange(fresh[0])
		}
	}
}

// without returns changes less the tests and files that others have changed in the same way.
func without(changes, others []TestChange) (rest []TestChange) {
	for _, c := range changes {
		i := slices.IndexFunc(others, func(other TestChange) bool { return other.Kind == c.Kind })
		if i >= 0 && others[i].covers(c) {
			continue
		}
		if i >= 0 {
			names := slices.DeleteFunc(slices.Clone(c.Names), func(name string) bool { return slices.Contains(others[i].Names, name) })
			c = TestChange{Kind: c.Kind, Count: c.Count - len(c.Names) + len(names), Names: names}
		}
		if c.Count > 0 {
			rest = append(rest, c)
		}
	}
	return rest
}

// changesToJudge returns the open test changes, less those of tasks, whose own judges have passed that work.
func (g *Goal) changesToJudge() []TestChange {
	ofTasks := Evidence{Changes: g.List.changes()}
	ofTasks.record(FilesUnchecked, g.List.Unchecked)
	return without(g.OpenChanges(), ofTasks.Changes)
}

// taskChangesNeedPerson reports whether a task has a test change that the person has yet to accept.
func (g *Goal) taskChangesNeedPerson() bool {
	needsPerson := func(t Task) bool { return t.NeedsPerson && len(t.Changes) > 0 }
	return !g.List.Landed && len(g.OpenChanges()) > 0 && slices.ContainsFunc(g.List.Tasks, needsPerson)
}

// refuseChanges is how the person refuses the test changes. Putting the originals back does nothing for a test that a task added.
func (g *Goal) refuseChanges() next.Action {
	refuse := next.SendBack.To("Or refuse them", "TEXT")
	if !g.List.Landed && len(g.List.Tasks) > 0 && len(g.Proof.ToOriginals) == 0 {
		if ids := g.List.ids(func(t Task) bool { return t.NeedsPerson && len(t.Changes) > 0 }); len(ids) > 0 {
			return refuse.With("task", ids[0])
		}
		return refuse
	}
	return refuse.WithSwitch("restore-tests")
}

// forgetRestoredChanges is for a list whose first originals have been put back.
func (g *Goal) forgetRestoredChanges() {
	g.List.Unchecked = slices.DeleteFunc(slices.Clone(g.List.Unchecked), func(file string) bool { return g.Edited(file) })
	for i, t := range g.List.Tasks {
		g.List.Tasks[i].Changes = without(t.Changes, g.Proof.ToOriginals)
	}
}

// unjudgedSentence is the manual check for the tasks on which no judge decided. It is empty if there are none.
func (l List) unjudgedSentence() string {
	ids := l.ids(func(t Task) bool { return t.Done && t.Unjudged })
	if len(ids) == 0 || l.Landed {
		return ""
	}
	return text.Agree(len(ids), "Task ", "Tasks ") + text.ListUpTo(ids, 20) + text.Agree(len(ids), " is done", " are done")
}
