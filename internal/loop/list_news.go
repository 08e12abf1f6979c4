package loop

import (
	"strings"
	"time"

	"github.com/rondo/rondo/internal/text"
)

// taskChanged takes in news of a task's loop.
func (m goalTransition) taskChanged(c, was Child) {
	m.forgetClosedChildren()
	if c.Task == nil {
		return
	}
	before := TaskNews{}
	if was.Task != nil {
		before = *was.Task
	}
	spent := c.Task.Usage.Minus(before.Usage)
	m.Usage = m.Usage.Plus(spent)
	if t := m.g.List.Find(c.Task.ID); t != nil {
		t.Usage = t.Usage.Plus(spent)
		if was.ID == "" && t.Open() {
			m.taskStarted(t, c)
		}
		if t.Loop == c.ID && t.Open() {
			m.taskProgressed(t, c, was)
		}
	}
	switch {
	case m.ActiveStep != nil:
	case m.State == Running, m.State == Waiting:
		m.advance()
	case (m.State == Halted || m.State == Review) && c.Busy() && !was.Busy():
		m.g.List.Partial = nil // The person has set the task's own loop going.
		m.carryOn()
	}
}

func (m goalTransition) taskStarted(t *Task, c Child) {
	t.Loop = c.ID
	t.Slug = c.Slug
	t.Note = ""
	t.Resume = false
	if t.Started.IsZero() {
		t.Started = m.in.At
	}
	m.markNotesRead(1)
	m.say(Info, "%s: %s", t.label(), text.Clip(t.Title, 200))
}

func (m goalTransition) taskProgressed(t *Task, c, was Child) {
	if n := c.Task.Iteration; n > t.Iterations && n > 1 {
		m.say(Info, "%s: iteration %d", t.label(), n)
	}
	t.Iterations = c.Task.Iteration
	t.Ended = time.Time{}
	if c.AtRest {
		t.Ended = m.in.At
	}
	switch {
	case c.State == was.State, c.Reason == ReasonPaused, m.goesOnUnasked(c):
	case c.State == Halted:
		m.say(Warn, "%s halted: %s", t.label(), strings.TrimSpace(c.Task.Detail+" "+c.Task.Question))
	case c.State == Waiting:
		m.say(Warn, "%s waits: %s", t.label(), c.Task.Detail)
	}
}
