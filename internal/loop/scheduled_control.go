package loop

import (
	"time"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// scheduledTransition applies the rules of scheduled loops.
type scheduledTransition struct {
	*transition
	s *Scheduled
}

func (m scheduledTransition) apply(event Event) error {
	switch e := event.(type) {
	case Start:
		return m.runNow()
	case Pause:
		return m.pause(e)
	case Stop:
		m.stop()
	case Resume:
		return m.resume(e)
	case Edit:
		return m.edit(e.Spec)
	case SetMemory:
		return m.setMemory(e)
	case FollowedUp:
		return m.followedUp(e)
	case Report:
		return m.report(e)

	case Wake:
		return m.wake(e)
	case Sweep:
		m.release()
	case Placed:
		m.placed(e)
	case Fetched:
		m.fetched(e)
	case Finished:
		m.finished(e)
	case ChildStarted:
		m.childStarted(e)
	case ChildChanged:
		m.childChanged(e.Child)
	case Released:
		m.released(e)
	default:
		return fault.Refused("%s is a scheduled loop, and only a goal loop can do that", m.Slug)
	}
	return nil
}

// The children of a guard are its repairs, and those of any other scheduled loop land its runs' changes.
func (m scheduledTransition) childStarted(e ChildStarted) {
	if m.ActiveStep.Kind == StepHandOver {
		m.handedOver(e)
	} else {
		m.repairStarted(e)
	}
}

func (m scheduledTransition) childChanged(c Child) {
	if c.Landing.Run > 0 {
		m.landingChanged(c)
	} else {
		m.repairChanged(c)
	}
}

func (m scheduledTransition) runNow() error {
	switch {
	case m.ActiveStep != nil:
		return fault.Refused("%s is running already", m.Slug).Then(next.Wait.To("Follow it"), next.Stop.To("Or end the run"))
	case m.in.FreeSlots <= 0:
		return fault.Refused("%s; try again when one has ended, or raise run_slots in config.yaml", tooMany)
	}
	m.begin(ByHand)
	return nil
}

// stop ends the current run, and any that waits. The removal of a destination is left to finish.
func (m scheduledTransition) stop() {
	m.cancelPending()
	if m.s.ActiveRun != nil {
		m.cancel()
	}
}

func (m scheduledTransition) pause(e Pause) error {
	if m.s.Manual {
		return fault.Refused("%s is a manual loop, which has nothing to pause", m.Slug).Then(next.Stop.To("End a run"))
	}
	if e.Now {
		m.stop()
	}
	if m.State == Paused {
		return nil // If it paused itself, it keeps its reason.
	}
	m.say(Info, "Paused%s", m.by())
	m.pauseByChoice()
	return nil
}

func (m scheduledTransition) pauseByChoice() {
	m.switchOff("", "Nothing runs by itself while it is paused.", next.Resume.To("Switch it on"))
}

func (m scheduledTransition) switchOff(reason Reason, detail string, resume next.Action) {
	m.setState(Paused, reason, detail, resume)
	m.WakeAt = time.Time{}
	m.cancelPending()
}

func (m scheduledTransition) switchOn() {
	m.setState(Active, "", "")
	m.Alerts = m.Alerts.without(AlertPaused)
}

func (m scheduledTransition) resume(e Resume) error {
	if e.Note != "" || e.MaxIterations != nil || len(e.Unlock) > 0 {
		return fault.Invalid("", "%s is a scheduled loop, which resumes with no options", m.Slug).
			Then(next.MemoryEdit.To("Tell its runs something"))
	}
	m.liftLimits(spec.RoleRun)
	m.hurryPending()
	m.s.Failures = 0
	m.s.Misses = 0
	if m.State == Active {
		return nil
	}
	m.switchOn()
	m.say(Info, "Resumed%s", m.by())
	return m.arm(m.in.At)
}

// edit is also the first event of a new loop.
func (m scheduledTransition) edit(spec spec.Spec) error {
	old, isNew := m.Spec, m.s.Words == ""
	if spec.Kind != old.Kind {
		return fault.Invalid("kind", "a %s loop stays one; make a new loop instead", old.Kind)
	}
	if spec.Guards() && !old.Guards() {
		return fault.Invalid("check", "checks would make %s a guard, and its instructions would no longer run", m.Slug).
			Then(next.Edit.To("Give it a gate").With("if", "CMD"), next.Keep.To("Or make a guard", "WHEN").With("check", "CMD"))
	}
	if err := spec.Validate(); err != nil {
		return err
	}
	now := m.in.At
	if spec.Schedule == old.Schedule && !isNew {
		now = time.Time{} // A single time that has passed must not stand in the way of other changes.
	}
	spec, schedule, err := spec.Timed(now)
	if err != nil {
		return err
	}
	m.Spec = spec
	m.s.Words = schedule.Words()
	m.s.Manual = schedule.Manual()
	if !isNew {
		m.Revision++
		m.say(Info, "Edited%s", m.by())
	}
	if spec.From != old.From {
		m.s.Seen = BranchState{}
		m.s.Request = OwnRequest{}
		m.s.Guard = Guard{}
	} else if !spec.SameRound(old) {
		m.s.Guard = Guard{Good: m.s.Guard.Good}
	}
	if m.s.Manual {
		m.switchOn()
	} else if isNew && m.State == Paused {
		m.pauseByChoice()
	}
	if spec.Schedule != old.Schedule {
		m.cancelPending()
	} else if !spec.SameAgents(old) {
		m.hurryPending()
	}
	if isNew || spec.Schedule != old.Schedule || spec.TZ != old.TZ {
		return m.arm(m.in.At)
	}
	return nil
}

// clock gives a time as the loop's own zone reads it.
func (m scheduledTransition) clock(t time.Time) string { return calendar.Moment(t, m.Spec.TZ) }
