package loop

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// DueRun is a run that has come due and waits to start, or to start again. It holds no slot, and gives way to the loop's
// next time.
type DueRun struct {
	// Reason is ReasonNoSlot, ReasonOutage or ReasonUsageLimit.
	Reason Reason    `json:"reason"`
	Since  time.Time `json:"since"`
	// Until is when it is tried again, or stops waiting for a slot.
	Until time.Time `json:"until"`
}

// maxSlotWait is how long a due run waits for a slot.
const maxSlotWait = time.Hour

// retryPauses come between the tries of a due run that meets an outage.
var retryPauses = []time.Duration{5 * time.Minute, 15 * time.Minute, 30 * time.Minute}

// NextWake is when the loop next wants a Wake event, or zero.
func (l Loop) NextWake() time.Time {
	if p := l.pending(); p != nil && (l.WakeAt.IsZero() || p.Until.Before(l.WakeAt)) {
		return p.Until
	}
	return l.WakeAt
}

// WaitsForSlot reports whether the loop wants a Wake event as soon as a slot is free.
func (l Loop) WaitsForSlot() bool {
	p := l.pending()
	return p != nil && p.Reason == ReasonNoSlot
}

// pending returns the run that waits, unless a running step is in its way.
func (l Loop) pending() *DueRun {
	if l.Scheduled == nil || l.ActiveStep != nil {
		return nil
	}
	return l.Scheduled.Pending
}

// SlotOrder sorts loops that wait for a slot: the longest wait first, and among those of one minute the loop that has gone
// longest without a slot.
func SlotOrder(a, b *Loop) int {
	since := func(l *Loop) time.Time { return l.Scheduled.Pending.Since.Truncate(time.Minute) }
	return cmp.Or(since(a).Compare(since(b)), a.Scheduled.Began.Compare(b.Scheduled.Began), cmp.Compare(a.ID, b.ID))
}

// startDue starts a run that is due, or has it wait for a slot.
func (m scheduledTransition) startDue() {
	if m.in.FreeSlots > 0 {
		m.s.Pending = nil
		m.begin(BySchedule)
		return
	}
	m.s.Pending = &DueRun{Reason: ReasonNoSlot, Since: m.in.At, Until: m.in.At.Add(maxSlotWait)}
	m.say(Info, "A run is due, and waits for a slot")
}

// wakePending goes on with the run that waits, if its time or its slot has come.
func (m scheduledTransition) wakePending() {
	p := m.pending()
	if p == nil {
		return
	}
	switch over := !p.Until.After(m.in.At); {
	case p.Reason == ReasonNoSlot && over:
		m.giveUpPending()
	case over, p.Reason == ReasonNoSlot && m.in.FreeSlots > 0:
		m.startDue()
	}
}

// giveUpPending ends a wait that has come to nothing. Only one for a slot has left no record so far.
func (m scheduledTransition) giveUpPending() {
	p := m.s.Pending
	m.s.Pending = nil
	if p == nil || p.Reason != ReasonNoSlot {
		return
	}
	why := "No slot came free: " + tooMany + ". Raise run_slots in config.yaml, or spread the schedules out."
	m.recordUnstarted(RunSkipped, p.Since, why)
	if !m.hadLastTime() {
		m.alertOnce(AlertMissed, m.s.Runs, fmt.Sprintf("Run %d was skipped", m.s.Runs), why, next.Run.To("Run it now"))
	}
}

// cancelPending ends the wait because of something that the person did.
func (m scheduledTransition) cancelPending() {
	if m.s.Pending != nil {
		m.say(Info, "The run that was waiting is cancelled")
	}
	m.s.Pending = nil
	m.s.Outages = 0
}

// hurryPending ends a wait for the agent, which the person thinks can work again.
func (m scheduledTransition) hurryPending() {
	if p := m.s.Pending; p != nil && p.Reason.WaitsForAgent() {
		m.s.Pending = &DueRun{Reason: p.Reason, Since: p.Since, Until: m.in.At}
	}
}

// retryAfterOutage counts a try of a due run that an outage kept from doing anything, and skips it if it has tries left.
// A loop that is due again before a pause is over has its next try then.
func (m scheduledTransition) retryAfterOutage(why string) (skipped bool) {
	s := m.s
	if s.ActiveRun.Trigger != BySchedule || m.State != Active || s.Outages >= len(retryPauses) {
		return false
	}
	at := m.in.At.Add(retryPauses[s.Outages])
	s.Outages++
	if m.WakeAt.IsZero() || at.Before(m.WakeAt) {
		s.Pending = &DueRun{Reason: ReasonOutage, Since: m.in.At, Until: at}
	} else {
		at = m.WakeAt
	}
	s.ActiveRun.Reason = EndOutage
	m.skip(why + " It is tried again at " + m.clock(at) + ".")
	return true
}

// retryWithoutNetwork is for a run that ends before its agent has started. If its remote was out of reach, what its gate, its
// setup or its branch said may only mean that the network is not up yet.
func (m scheduledTransition) retryWithoutNetwork(why string) (skipped bool) {
	return m.s.ActiveRun.News.Offline && m.retryAfterOutage(why+" The remote could not be reached, so the network may be down.")
}

// changeAgent has another agent go on with the run, from what the last one left. If there is none, the run ends.
func (m scheduledTransition) changeAgent(r Result, why string) {
	p := m.s.ActiveRun
	_, until, free := m.in.freeAgent(p.Spec, spec.RoleRun, p.SetAside)
	if _, affordable := p.Spec.Left(p.Usage); !free || !affordable || r.Commit == "" {
		m.endAtUsageLimit(cmp.Or(until, m.in.Limits[p.Spec.Agent]), why)
		return
	}
	p.Outcome = ""
	p.Summary = ""
	m.advance()
}

// maxCutShort is how often a limit may cut the work of a one-time run short, since the task may need more than a limit allows.
const maxCutShort = 2

// endAtUsageLimit ends a run for which no agent is free. One that has no later time waits for the reset.
func (m scheduledTransition) endAtUsageLimit(until time.Time, cause string) {
	s, p := m.s, m.s.ActiveRun
	p.Reason = EndUsageLimit
	why := "The agent is at its usage limit until " + m.clock(until) + "."
	if p.Worked {
		s.CutShort++
	}
	actions := []next.Action{next.Resume.To("Have the next run try anyway")}
	if p.Trigger == BySchedule && m.hadLastTime() && s.CutShort < maxCutShort {
		s.Pending = &DueRun{Reason: ReasonUsageLimit, Since: m.in.At, Until: until}
		why += " The task is run then."
		actions = []next.Action{next.Resume.To("Try now")}
	}
	if cause != "" {
		why += " " + cause
	}
	if p.Worked {
		m.fail(EndUsageLimit, why, actions...)
	} else {
		m.skip(why, actions...)
	}
}

// Waits reports whether a scheduled loop has a run that is due, and waits to start.
func (v View) Waits() bool {
	return v.State == Active && (v.Reason == ReasonNoSlot || v.Reason.WaitsForAgent())
}

// fill tells a view what the loop waits for.
func (p *DueRun) fill(v *View, zone string) {
	clock := func(t time.Time) string { return calendar.Moment(t, zone) }
	v.Reason = p.Reason
	if p.Reason == ReasonNoSlot {
		v.Cause, v.Next = "A run has been due since "+clock(p.Since)+", and starts when a slot is free.", nil
		return
	}
	v.ResumeAt = p.Until
	v.Cause = "The run that was due is tried again at " + clock(p.Until) + "."
	v.Next = next.OnLoop(v.Slug, []next.Action{next.Resume.To("Try now")})
}
