package loop

import (
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// approveFinishedTasks prepares an approval for a list that halted with tasks left. What it has finished is checked as a
// whole, as the full list would be, but need only be no worse than before.
func (m goalTransition) approveFinishedTasks(e Approve) error {
	g := m.g
	if !m.IsList() || m.State != Halted || !g.List.HasOpenTask() {
		return nil
	}
	if again := g.List.ids(func(t Task) bool { return t.Worked && !t.Done }); len(again) > 0 {
		return fault.Refused("task %s is being done again, and its earlier work lies among the rest", again[0]).
			Then(next.Resume.To("Go on"), next.Skip.To("Or keep that work as it was", again[0]))
	}
	if len(g.List.Finished()) == 0 {
		return fault.Refused("%s has no finished task to land", m.Slug).Then(next.Resume.To("Go on"))
	}
	if e.Unverified {
		return nil
	}
	if e.AcceptTests {
		g.Accepted = g.List.changes()
	}
	if g.List.Partial == nil {
		g.List.Partial = &Halt{m.Reason, m.Detail, m.Next}
	}
	g.Question = ""
	g.resetResults()
	return nil
}

// haltPartial returns a list to the halt from which its finished tasks were to land. No agent is set to mend them,
// since what is missing may well be the tasks that are left.
func (m goalTransition) haltPartial(why string) {
	h := *m.g.List.Partial
	m.g.List.Partial = nil
	m.g.Approval = nil
	actions := slices.DeleteFunc(slices.Clone(h.Next), func(a next.Action) bool { return a.Kind == next.Approve })
	if len(m.g.Failure.Checks) > 0 {
		actions = append(actions, next.Approve.To("Or land them as they are").WithSwitch("unverified"))
	}
	m.halt(h.Reason, fmt.Sprintf("The finished tasks did not land, since they %s. %s", why, h.Detail), actions...)
}

// tasksLanded gives each task the commit that landed for it, and says what is left.
func (m goalTransition) tasksLanded(e Landed) {
	if !m.IsList() {
		return
	}
	list := &m.g.List
	*list = List{Checkout: list.Checkout, Tasks: list.Tasks, Landed: true}
	for i, t := range list.Tasks {
		list.Tasks[i].Commit = e.TaskCommits[t.ID]
	}
	if left := list.ids(func(t Task) bool { return !t.Done }); len(left) > 0 {
		m.Detail += fmt.Sprintf(" %s %s open in %s.", text.Count(len(left), "task"), text.Agree(len(left), "stays", "stay"), m.Spec.Tasks)
	}
	if n := len(e.Reworded); n > 0 {
		m.Detail += fmt.Sprintf(" %s %s changed in %s after the work was done, and %s not ticked.",
			text.Agree(n, "Task", "Tasks"), text.ListUpTo(e.Reworded, 20), m.Spec.Tasks, text.Agree(n, "is", "are"))
	}
	if e.Unticked != "" {
		m.Detail += fmt.Sprintf(" The finished tasks could not be ticked in %s: %s", m.Spec.Tasks, text.Sentence(e.Unticked))
	}
}
