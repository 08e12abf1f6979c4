package loop

import (
	"reflect"
	"slices"
	"time"
)

// A loop starts a child by ordering a step that ends in ChildStarted. The child
// is a goal loop like any other, with the parent's id in Parent. The engine then
// keeps the parent's Children up to date with ChildChanged, and after a crash it
// compares the two sides again, so that no change is missed.

// Child is what a loop knows of a loop that it started.
type Child struct {
	ID     string `json:"id"`
	Slug   string `json:"slug"`
	State  State  `json:"state"`
	Reason Reason `json:"reason,omitempty"`
	// AtRest is set while the child will not move on without someone's help.
	AtRest bool `json:"at_rest,omitempty"`
	// Landed is set once its work is on the branch that it started from.
	Landed bool `json:"landed,omitempty"`
	// Landing is set if it lands the changes of one of its parent's runs.
	Landing ChildLanding `json:"landing,omitzero"`
	// Removed is set once the person has removed it.
	Removed bool `json:"removed,omitempty"`
	// Task is set if the parent is a task list.
	Task *TaskNews `json:"task,omitempty"`
}

// Open reports whether the child may still do something.
func (c Child) Open() bool { return c.State != Done && !c.Removed }

// AsChild returns the loop as its parent sees it.
func (l Loop) AsChild() Child {
	c := Child{ID: l.ID, Slug: l.Slug, State: l.State, Reason: l.Reason, AtRest: !l.Busy()}
	c.Landing = l.asLanding()
	if g := l.Goal; g != nil && g.Landing != nil {
		c.Landed = g.Landing.Way == ByMerge || g.Landing.Way == ByPush
	}
	if l.IsTask() {
		c.Task = l.taskNews()
	}
	return c
}

// The events between a parent and its children.
type (
	// ChildStarted is the good end of a step that started a child loop. The child is
	// in Children by then, even if the step is cut short before this event.
	ChildStarted struct {
		About
		Child Child
		// Culprit is the commit that a guard's repair is to mend.
		Culprit Culprit
	}
	// ChildChanged tells a parent that a child was made, changed its state, came to
	// rest or was removed. Its own rules see the event with Children already updated.
	ChildChanged struct {
		event
		Child Child
	}
	// Withdraw closes a child that its parent no longer needs. Its work stays on its branch.
	Withdraw struct {
		event
		Why string
	}
)

// ChildNews returns the event that brings a parent up to date on the child with an
// id, and false if it is already. The child is nil if it no longer exists.
func (l Loop) ChildNews(id string, child *Loop) (ChildChanged, bool) {
	i := l.childIndex(id)
	if i < 0 {
		// A parent may forget a child that is no longer open, and is not reminded of it.
		if child == nil || !child.AsChild().Open() {
			return ChildChanged{}, false
		}
		return ChildChanged{Child: child.AsChild()}, true
	}
	now := l.Children[i]
	if child == nil {
		now.AtRest = true
		now.Removed = true
	} else {
		now = child.AsChild()
	}
	return ChildChanged{Child: now}, !reflect.DeepEqual(now, l.Children[i])
}

func (l Loop) childIndex(id string) int {
	return slices.IndexFunc(l.Children, func(c Child) bool { return c.ID == id })
}

func (m *transition) trackChild(c Child) (was Child) {
	if i := m.childIndex(c.ID); i >= 0 {
		was = m.Children[i]
		m.Children[i] = c
	} else {
		m.Children = append(m.Children, c)
	}
	return was
}

func (m *transition) forgetClosedChildren() {
	m.Children = slices.DeleteFunc(m.Children, func(c Child) bool { return !c.Open() })
}

func (m goalTransition) withdraw(e Withdraw) error {
	if m.ActiveStep != nil || m.State == Done {
		return m.cannot("close")
	}
	m.WakeAt = time.Time{}
	m.g.Approval = nil
	m.g.Question = ""
	m.setState(Done, "", e.Why)
	m.say(Info, "%s", e.Why)
	m.do(KeepTests{})
	m.do(Discard{})
	return nil
}
