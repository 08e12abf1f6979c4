package loop

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// Next applies one event to a loop. It returns the new state and what must be
// done about it, or an *Error and no change. Its argument is left as it was.
func Next(l Loop, in Input) (Loop, []Action, error) {
	if e, ok := in.Event.(interface{ step() string }); ok && (l.ActiveStep == nil || l.ActiveStep.ID != e.step()) {
		return l, nil, fault.Refused("step %s has ended", e.step())
	}
	m := &transition{Loop: l.clone(), in: in}
	if e, ok := in.Event.(ChildChanged); ok {
		m.childWas = m.trackChild(e.Child)
	}
	if err := m.route(in.Event); err != nil {
		if refusal, ok := errors.AsType[*fault.Error](err); ok {
			refusal.Next = next.OnLoop(l.Slug, refusal.Next)
		}
		return l, nil, err
	}
	if m.IsTask() {
		// Its list tells the person, once for all its tasks.
		m.actions = slices.DeleteFunc(m.actions, func(a Action) bool { _, notice := a.(Notify); return notice })
	}
	return m.Loop, m.actions, nil
}

// route applies the events that are the same for every loop, and leaves the rest to the rules of its kind.
func (m *transition) route(event Event) error {
	switch e := event.(type) {
	case Relocate:
		return m.relocate(e)
	case Dismiss:
		return m.dismiss(e)
	case NoticeFailed:
		return m.noticeFailed(e)
	}
	if m.Scheduled != nil {
		return scheduledTransition{m, m.Scheduled}.apply(event)
	}
	return goalTransition{m, m.Goal}.apply(event)
}

// New returns a loop that has not started. The spec must be valid.
func New(id, slug, project string, settings spec.Spec, at time.Time) Loop {
	l := Loop{ID: id, Slug: slug, Project: project, Spec: settings, Created: at, Since: at, State: Planning}
	if settings.Kind == spec.KindScheduled {
		l.State = Active
		l.Scheduled = &Scheduled{}
		return l
	}
	l.Goal = &Goal{}
	l.Goal.reconcile(settings)
	return l
}

// transition is one application of the rules: the loop as it is becoming, and the
// actions so far.
type transition struct {
	Loop
	in      Input
	actions []Action
	// childWas is what the loop knew of the child that a ChildChanged is about.
	childWas Child
}

func (m *transition) do(a Action) { m.actions = append(m.actions, a) }

func (m *transition) say(tone Tone, format string, args ...any) {
	m.do(Say{Tone: tone, Text: fmt.Sprintf(format, args...)})
}

func (m *transition) setState(state State, reason Reason, detail string, actions ...next.Action) {
	if state != m.State {
		m.Since = m.in.At
	}
	m.State = state
	m.Reason = reason
	m.Detail = detail
	m.Next = next.OnLoop(m.Slug, actions)
}

// beginOn begins a step on a commit.
func (m *transition) beginOn(commit string, w ActiveStep) {
	w.ID = m.NextStep(w.Kind)
	w.Commit = commit
	w.Started = m.in.At
	if m.Steps == nil {
		m.Steps = map[StepKind]int{}
	}
	m.Steps[w.Kind]++
	m.ActiveStep = &w
	m.keepStep(Record{ActiveStep: w})
	m.do(Begin{})
}

func (m *transition) keepStep(r Record) {
	if !stepKinds[r.Kind].unrecorded {
		m.do(Keep{Record: r})
	}
}

// cancel stops the running step, and records that it was we who stopped it.
func (m *transition) cancel() {
	m.ActiveStep.Stopped = true
	m.do(Cancel{})
}

// endStep moves the running step into the history, and returns it with its
// result as the rules should see it.
func (m *transition) endStep(r Result) (ActiveStep, Result) {
	w, spec := *m.ActiveStep, m.Spec
	if s := m.Scheduled; s != nil && s.ActiveRun != nil {
		spec = s.ActiveRun.Spec // An edit counts from the next run.
	}
	if w.Stopped {
		r.End = EndStopped
		r.Error = ""
	} else if flag := unmetered(spec, r.Usage); flag != "" && r.End == EndFinished && w.Kind.Role() != "" {
		r.End = EndUnmetered
		r.Error = fmt.Sprintf("The agent reported no figure for %s, so that cap cannot be held.", flag)
		r.Next = []next.Action{next.Edit.To("Change the agent, or take the cap off").With(flag, "none")}
	}
	m.ActiveStep = nil
	m.Usage = m.Usage.Plus(r.Usage)

	// Notes and lists of tests can be large, and are stored once, apart from the history.
	kept := r
	kept.Notes, kept.Checks = nil, slices.Clone(r.Checks)
	for i := range kept.Checks {
		kept.Checks[i].Report = nil
	}
	m.keepStep(Record{ActiveStep: w, Ended: m.in.At, Result: &kept})
	return w, r
}

// EndDaySpent is the end of a turn that was not started, since the rest of the daily budget could not pay for it.
const EndDaySpent End = "day_spent"

// unmetered names a cap that a whole turn added nothing to. That is an agent
// which does not report it, as one whose model has no known price.
func unmetered(s spec.Spec, turn spec.Usage) string {
	switch {
	case s.MaxCost != nil && turn.CostUSD == 0:
		return "max-cost"
	case s.MaxTokens != nil && turn.Tokens == 0:
		return "max-tokens"
	}
	return ""
}

// Owner is the name of the token of the user whose server it is.
const Owner = "owner"

// by names who acted, unless it was the owner.
func (m *transition) by() string {
	if m.in.By == "" || m.in.By == Owner {
		return ""
	}
	return " by " + m.in.By
}
