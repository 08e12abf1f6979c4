package loop

import (
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// Skip has a list go on without one of its tasks.
type Skip struct {
	event
	Task string
}

// windDown pauses the running tasks of a list that is to halt, and halts it once none is left. So a halted list runs nothing.
func (m goalTransition) windDown() {
	list := &m.g.List
	untold := slices.IndexFunc(m.Children, func(c Child) bool {
		return c.Busy() && (!c.Task.Pausing || list.StopNow && !c.Task.Stopping)
	})
	switch {
	case untold >= 0:
		m.order(StepPauseTask, TaskOrder{Task: m.Children[untold].Task.ID, Loop: m.Children[untold].ID})
	case !m.tasksBusy():
		m.haltNow(list.Halting.Reason, list.Halting.Detail, list.Halting.Next...)
	}
}

// pauseTasks pauses a list that is busy with its tasks. Its own steps are short, and are left to end.
func (m goalTransition) pauseTasks(e Pause) {
	m.g.Pausing = true
	m.g.List.StopNow = m.g.List.StopNow || e.Now
	if !e.Now {
		m.say(Info, "Pausing after this step")
	}
	if m.ActiveStep == nil {
		m.haltPaused()
	}
}

// resumeTasks asks a list's halted tasks to go on, and returns what is left of the request for the list itself. While a task
// has a question, a note is the answer to that, and other tasks with questions go on waiting for theirs.
func (m goalTransition) resumeTasks(e Resume) (Resume, error) {
	g := m.g
	g.List.Halting = nil
	g.List.StopNow = false
	if !m.IsList() || g.Approval != nil || m.State == Review && g.List.Partial == nil {
		return e, nil
	}
	g.List.Partial = nil
	if m.State == Review {
		m.setState(Halted, ReasonPaused, "") // Only its finished tasks were in review, and now the rest go on.
	}
	g.List.Read = g.List.Read && m.Busy()
	answered := false
	for i, t := range g.List.Tasks {
		c, started := m.loopOf(t)
		switch asks := started && c.Task.Question != ""; {
		case !started, asks && answered, c.State == Running && !c.Task.Pausing:
			continue
		case asks && e.Note != "":
			if err := spec.NeedText("note", e.Note, spec.MaxNote); err != nil {
				return e, err
			}
			g.List.Tasks[i].Note = e.Note
			e.Note = ""
			answered = true
		}
		g.List.Tasks[i].Resume = true
	}
	if g.List.HasOpenTask() {
		g.Question = ""
	}
	return e, nil
}

func (m goalTransition) namedTask(id, verb string) (*Task, error) {
	switch {
	case !m.IsList():
		return nil, fault.Refused("%s has no list of tasks", m.Slug)
	case m.g.List.Landed:
		return nil, fault.Refused("cannot %s %s, whose tasks have landed", verb, m.Slug)
	}
	return m.g.List.pick(id)
}

func (m goalTransition) skip(e Skip) error {
	t, err := m.namedTask(e.Task, "skip a task of")
	switch {
	case err != nil:
		return err
	case t.Done, m.ActiveStep != nil && m.ActiveStep.Kind == StepTakeTask && m.ActiveStep.Order.Task == t.ID:
		return fault.Refused("task %s is done, so there is nothing to skip", t.ID).
			Then(next.SendBack.To("Ask for changes to it", "TEXT").With("task", t.ID))
	case t.Worked:
		t.Done = true
		t.Loop = ""
		t.Slug = ""
		m.say(Info, "%s stays as it was done before%s", t.label(), m.by())
	default:
		t.Skipped = true
		m.say(Info, "%s skipped%s", t.label(), m.by())
	}
	t.Resume = false
	t.Note = ""
	switch {
	case m.ActiveStep != nil:
	case m.State == Running, m.State == Waiting:
		m.advance()
	case m.State == Halted && m.Reason != ReasonPaused:
		m.g.List.Partial = nil
		m.g.List.Read = false
		m.carryOn()
	}
	return nil
}

// sendBackTask has one task worked on again. A task that is done gets a new loop, on top of all the work so far.
func (m goalTransition) sendBackTask(e SendBack) error {
	t, err := m.namedTask(e.Task, "send back a task of")
	switch {
	case err != nil:
		return err
	case m.State != Review && m.State != Halted:
		return m.cannot("send back a task of")
	case e.RestoreTests != nil:
		return fault.Invalid("restore-tests", "puts back the tests of the whole list; for one task, say in the text which to put back")
	case t.Done && !t.Worked:
		return fault.Refused("task %s is ticked in %s; untick it there", t.ID, m.Spec.Tasks).Then(next.Resume.To("Then go on"))
	}
	if !t.Open() {
		t.Loop = ""
		t.Slug = ""
	}
	t.Done = false
	t.Skipped = false
	t.Note = e.Text
	_, t.Resume = m.loopOf(*t)
	m.g.List.Partial = nil
	m.g.List.Read = false
	m.g.Approval = nil
	m.g.LastError = ""
	m.g.Lapsed = ""
	m.say(Info, "%s sent back%s: %s", t.label(), m.by(), e.Text)
	m.carryOn()
	return nil
}

// sendBackOpenList is for a list that has tasks left. They are what goes on, so the text is a note for them.
func (m goalTransition) sendBackOpenList(e SendBack) error {
	if e.RestoreTests != nil {
		return fault.Refused("%s has tasks left, so its tests cannot be put back yet", m.Slug).
			Then(next.SendBack.To("Say which tests one task is to put back", "TEXT").With("task", "TASK"))
	}
	m.g.Approval = nil
	return m.resume(Resume{Note: e.Text})
}
