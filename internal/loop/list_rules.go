package loop

import (
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// TaskOrder is what a list's step is about. Each such step is short, and can be repeated: the rules order it for as long as
// the children are not as the list wants them, so a crash loses nothing.
type TaskOrder struct {
	Task string `json:"task,omitempty"`
	// Loop is the id of the task's loop, unless the step starts it.
	Loop string `json:"loop,omitempty"`
	// Share is what that loop may spend from now on, under those caps that the list has.
	Share spec.Usage `json:"share,omitzero"`
}

// tasksRemain reports whether a list has more to do before its work is checked as a whole.
func (m goalTransition) tasksRemain() bool {
	g := m.g
	working := m.IsList() && g.Baselined && m.State != Planning && len(g.Conflicts) == 0
	if !working || g.List.Partial != nil || g.List.Landed {
		return false
	}
	return !g.List.Read || g.List.HasOpenTask() || len(m.Children) > 0
}

// advanceTasks takes the first step that the tasks need. With none to take, the list waits for its children or halts.
func (m goalTransition) advanceTasks() {
	g := m.g
	g.resetResults()
	g.Failure = Failure{}
	g.Question = ""
	finished, anyFinished := m.nextFinished()
	launches := m.launches()
	unwanted := slices.IndexFunc(m.Children, m.unwanted)
	switch {
	case g.Pausing:
		m.haltPaused()
	case g.CheckOnly:
		m.halt(ReasonPaused, "The checks run when the tasks that are left are done.", next.Resume.To("Go on"))
	case !g.List.Read:
		m.order(StepReadTasks, TaskOrder{})
	case anyFinished && finished.Task.fits(m.Commit):
		m.order(StepTakeTask, TaskOrder{Task: finished.Task.ID, Loop: finished.ID})
	case len(launches) > 0:
		g.Approval = nil
		m.order(launches[0].kind, launches[0].order)
	case unwanted >= 0:
		m.order(StepCloseTask, TaskOrder{Task: m.Children[unwanted].Task.ID, Loop: m.Children[unwanted].ID})
	case m.tasksBusy():
		m.awaitTasks()
	default:
		m.haltForTasks()
	}
}

func (m goalTransition) order(kind StepKind, order TaskOrder) {
	m.setState(Running, "", "")
	m.beginOn(m.Commit, ActiveStep{Kind: kind, Number: m.g.Iteration, Order: &order})
}

// unwanted reports whether a child's task is done, skipped, gone from the file, or given to a newer loop.
func (m goalTransition) unwanted(c Child) bool {
	t := m.g.List.Find(c.Task.ID)
	return t == nil || !t.Open() || t.Loop != c.ID
}

// nextFinished returns the loop whose work is to be taken next. Work waits for the earlier tasks that are running, so that the
// commits are in the list's order, and of two tasks that conflict it is the later one that has to mend that.
func (m goalTransition) nextFinished() (Child, bool) {
	for _, t := range m.g.List.Tasks {
		switch c, started := m.loopOf(t); {
		case !started:
		case c.Busy(), t.Resume && c.State == Review:
			return Child{}, false
		case c.State == Review:
			return c, true
		}
	}
	return Child{}, false
}

// A launch is a step that sets a task's loop going.
type launch struct {
	kind  StepKind
	order TaskOrder
}

// launches returns the tasks that can be set going now, as far as the jobs and the caps allow. Work that is nearest to done comes first.
func (m goalTransition) launches() []launch {
	var ready, starts []launch
	if c, ok := m.nextFinished(); ok {
		ready = append(ready, launch{StepCombineTask, TaskOrder{Task: c.Task.ID, Loop: c.ID}})
	}
	free := m.Spec.JobCount()
	for _, c := range m.Children {
		if c.Busy() {
			free--
		}
	}
	left, affordable := m.unreserved()
	unblocked := m.g.List.unblocked()
	for _, t := range m.g.List.Tasks {
		switch c, started := m.loopOf(t); {
		case started && t.Resume && c.Busy():
			return []launch{{StepResumeTask, TaskOrder{Task: t.ID, Loop: c.ID, Share: c.Task.Left}}}
		case started && t.Resume && c.State == Review, started && affordable && (t.Resume || m.goesOnUnasked(c)):
			ready = append(ready, launch{StepResumeTask, TaskOrder{Task: t.ID, Loop: c.ID}})
		case !started && affordable && unblocked[t.ID]:
			starts = append(starts, launch{StepStartTask, TaskOrder{Task: t.ID}})
		}
	}
	if !slices.ContainsFunc(m.Children, m.stopsEveryTask) {
		ready = append(ready, starts...)
	}
	ready = ready[:min(len(ready), max(free, 0))]
	for i := range ready {
		ready[i].order.Share = left.Share(len(ready))
	}
	return ready
}

// unreserved returns what is left under the list's caps, less what its running tasks may still spend. Since each task is held
// to its share, tasks that run side by side cannot together spend more than the cap.
func (m goalTransition) unreserved() (spec.Usage, bool) {
	committed := m.Usage
	for _, c := range m.Children {
		if c.Busy() {
			committed = committed.Plus(c.Task.Left)
		}
	}
	return m.Spec.Left(committed)
}

// goesOnUnasked reports whether a halted task needs only a new share of the caps, or to be restarted after a crash.
func (m goalTransition) goesOnUnasked(c Child) bool {
	return c.Reason == ReasonBudget && c.Task.ShareSpent || c.Reason == ReasonInterrupted && m.in.Resumes
}

// stopsEveryTask reports whether a child has halted for a cause that any other task would meet too.
func (m goalTransition) stopsEveryTask(c Child) bool {
	shared := []Reason{ReasonLogin, ReasonBilling, ReasonBudget, ReasonInterrupted}
	return slices.Contains(shared, c.Reason) && !m.unwanted(c) && !m.goesOnUnasked(c)
}

// awaitTasks has the list run while any of its tasks does, and wait while all of them do.
func (m goalTransition) awaitTasks() {
	waiting := slices.IndexFunc(m.Children, func(c Child) bool { return c.State == Waiting })
	if waiting < 0 || slices.ContainsFunc(m.Children, func(c Child) bool { return c.State == Running }) {
		m.setState(Running, "", "")
		return
	}
	c := m.Children[waiting]
	m.setState(Waiting, c.Reason, c.Task.Detail, forList(c.Task.Next)...)
}

// haltForTasks halts a list that can set no task going, for the reason of the task that most needs the person.
func (m goalTransition) haltForTasks() {
	var halted []Child
	for _, t := range m.g.List.Tasks {
		if c, started := m.loopOf(t); started && c.State == Halted {
			halted = append(halted, c)
		}
	}
	var h Halt
	var actions []next.Action
	if _, affordable := m.Spec.Left(m.Usage); !affordable || len(halted) == 0 {
		h = m.overBudget()
	} else {
		asks := func(c Child) bool { return c.Reason.AsksPerson() }
		c := halted[max(0, slices.IndexFunc(halted, m.stopsEveryTask), slices.IndexFunc(halted, asks))]
		t := m.g.List.Find(c.Task.ID)
		h = Halt{c.Reason, fmt.Sprintf("%s (%s) halted. %s", t.label(), text.Title(t.Title, 60), c.Task.Detail), forList(c.Task.Next)}
		actions = append(actions, next.Skip.To("Or go on without it", t.ID))
		m.g.Question = c.Task.Question
	}
	if len(halted) > 1 {
		h.Detail += fmt.Sprintf(" %s are halted.", text.Count(len(halted), "task"))
	}
	if done := len(m.g.List.Finished()); done > 0 {
		actions = append(actions, next.Approve.To("Or land the "+text.Count(done, "finished task")))
	}
	m.halt(h.Reason, h.Detail, slices.Concat(h.Next, actions)...)
}

// forList turns a task's advice into its list's. The settings and the resuming are the list's; the rest stays with the task.
func forList(actions []next.Action) []next.Action {
	actions = slices.Clone(actions)
	for i, a := range actions {
		if a.Kind == next.Resume || a.Kind == next.Edit {
			actions[i].Target = ""
		}
	}
	return actions
}
