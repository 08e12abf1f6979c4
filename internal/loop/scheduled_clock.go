package loop

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// Lateness is how long after its time a run may still start when the machine has slept.
const Lateness = time.Minute

// maxStepBack is the largest step back of the clock that a schedule waits out, so
// that no time comes twice. After a larger one, the earlier readings were wrong.
const maxStepBack = 24 * time.Hour

// longGap is how long a loop must have gone without its runs for one gap to be
// worth a notice. A laptop that is shut for the night is not.
const longGap = 24 * time.Hour

const tooMany = "too many runs are running"

// arm sets the loop to wake at its first time after the one given.
func (m scheduledTransition) arm(after time.Time) error {
	if m.State != Active {
		return nil
	}
	_, schedule, err := m.Spec.Timed(time.Time{})
	if err != nil {
		return err
	}
	if m.s.Slot.Sub(m.in.At) > maxStepBack {
		m.s.Slot = time.Time{}
	}
	if m.s.Slot.After(after) {
		after = m.s.Slot
	}
	m.s.Armed = m.in.At
	m.WakeAt, _ = schedule.Next(after)
	m.setState(Active, m.Reason, "")
	if schedule.Once() && m.WakeAt.IsZero() {
		m.setState(Active, m.Reason, "Its one time has come.", anotherTime("Give it another"))
	}
	return nil
}

func (m scheduledTransition) due() bool { return !m.WakeAt.IsZero() && !m.WakeAt.After(m.in.At) }

// ClockWasAhead reports whether a loop chose its next time by a clock that has
// since been set far back. It wants a Wake event then, to choose again.
func (l Loop) ClockWasAhead(now time.Time) bool {
	s := l.Scheduled
	return l.State == Active && !s.Manual && max(s.Slot.Sub(now), s.Armed.Sub(now)) > maxStepBack
}

// wake claims the time that has come. However many have passed unseen, they
// make one record and at most one run.
func (m scheduledTransition) wake(e Wake) error {
	if m.ClockWasAhead(m.in.At) {
		m.say(Warn, "The clock was set back, so the schedule starts again from now")
		m.s.Began = time.Time{}
		m.s.Pending = nil
		return m.arm(m.in.At)
	}
	if !m.due() {
		m.wakePending()
		return nil
	}
	m.giveUpPending()
	horizon := cmp.Or(e.Awake, m.in.At).Add(-Lateness)
	if e.Up.After(horizon) {
		horizon = e.Up
	}
	run := true
	if m.WakeAt.Before(horizon) {
		if m.Spec.CatchUp && m.ActiveStep != nil {
			return nil // It stays due until there is room to make it up.
		}
		first := m.WakeAt
		if err := m.arm(horizon.Add(-time.Nanosecond)); err != nil {
			return err
		}
		m.miss(first, horizon, first.Before(e.Up))
		run = m.due() || m.Spec.CatchUp
	} else {
		m.s.Misses = 0
	}
	m.s.Slot = m.in.At
	if err := m.arm(m.in.At); err != nil || !run {
		return err
	}
	m.s.CutShort = 0
	if m.ActiveStep != nil {
		m.recordUnstarted(RunSkipped, m.in.At, "The run before was still running.")
	} else {
		m.startDue()
	}
	return nil
}

// miss records the times that passed unseen, from first until the end of the gap.
func (m scheduledTransition) miss(first, end time.Time, noServer bool) {
	why := "the machine was asleep"
	if noServer {
		why = "no server was running"
	}
	m.recordUnstarted(RunMissed, first, fmt.Sprintf("It was due at %s, while %s.", m.clock(first), why))
	m.s.Misses++
	if m.Spec.CatchUp || m.WakeAt.IsZero() {
		return
	}
	remedies := []next.Action{
		next.Edit.To("Have missed runs made up for").WithSwitch("catch-up"), next.InstallService.To("Keep the server running"),
	}
	switch missed := m.timesBetween(first, end); {
	case missed > 1 && end.Sub(first) >= longGap:
		title := fmt.Sprintf("Missed %d runs", missed)
		if missed == maxCounted {
			title += " or more"
		}
		m.alert(AlertMissed, m.s.Runs, title, fmt.Sprintf("The first was due at %s, while %s.", m.clock(first), why), remedies...)
	case m.s.Misses == 2:
		m.alert(AlertMissed, m.s.Runs, "Missed two runs in a row", "The last was due while "+why+".", remedies...)
	}
}

const maxCounted = 1000

// timesBetween counts the loop's times from first until end, up to maxCounted.
func (m scheduledTransition) timesBetween(first, end time.Time) int {
	_, schedule, err := m.Spec.Timed(time.Time{})
	count := 0
	for t := first; err == nil && !t.IsZero() && t.Before(end) && count < maxCounted; t, _ = schedule.Next(t) {
		count++
	}
	return count
}

// recordUnstarted records a time at which nothing was started.
func (m scheduledTransition) recordUnstarted(status RunStatus, at time.Time, why string) {
	m.s.Runs++
	m.do(KeepRun{Run: Run{Number: m.s.Runs, Status: status, Trigger: BySchedule, Summary: why, StartedAt: at, EndedAt: at}})
	m.say(Warn, "Run %d %s: %s", m.s.Runs, status, why)
	if status == RunSkipped || !m.Spec.CatchUp {
		m.alertIfLastTime(m.s.Runs, why)
	}
}

// alertIfLastTime tells the person of a time that was not used, if no later one makes up for it.
func (m scheduledTransition) alertIfLastTime(run int, why string) {
	if m.hadLastTime() && m.s.Pending == nil {
		m.alert(AlertMissed, run, "Its one time has passed, and the task is not done", text.Sentence(why)+" It will not run again by itself.",
			next.Run.To("Run it now"), anotherTime("Or give it another time"))
	}
}

// hadLastTime reports whether an active loop's schedule has no time to come.
func (m scheduledTransition) hadLastTime() bool { return m.State == Active && m.WakeAt.IsZero() }

func anotherTime(purpose string) next.Action { return next.Edit.To(purpose).With("schedule", "WHEN") }

// WakeOrder sorts loops that are due. Of those due together, the one that has
// gone longest without a slot comes first, so that the same ones do not always wait.
func WakeOrder(a, b *Loop) int {
	began := func(l *Loop) time.Time {
		if l.Scheduled == nil {
			return time.Time{}
		}
		return l.Scheduled.Began
	}
	return cmp.Or(a.NextWake().Compare(b.NextWake()), began(a).Compare(began(b)), cmp.Compare(a.ID, b.ID))
}
