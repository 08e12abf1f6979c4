package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// maxSleep bounds each sleep. Timers stand still while a laptop is shut, so the
// wall clock must be read again soon after it opens.
const maxSleep = 30 * time.Second

// Nudge has the engine look again at its timers and its queue.
func (e *Engine) Nudge() {
	select {
	case e.nudged <- struct{}{}:
	default:
	}
}

// keepTime wakes loops whose time has come, and starts queued ones. It finds the
// next to wake before it sleeps, so that how late they are does not depend on
// how many loops there are.
func (e *Engine) keepTime(clock *wallClock) {
	for e.ctx.Err() == nil {
		e.correctSchedules()
		e.fillSlots(clock)
		horizon := time.Now().Round(0).Add(maxSleep)
		soon := e.dueBy(horizon)
		next := cmp.Or(e.wake(soon, clock), horizon)
		e.drainQueue()
		select {
		case <-e.ctx.Done():
		case <-e.nudged:
		case <-time.After(time.Until(next)):
			e.wake(soon, clock)
		}
	}
}

// correctSchedules wakes the loops whose next time came from a clock that was far ahead.
func (e *Engine) correctSchedules() {
	now := time.Now().Round(0)
	for _, l := range e.Loops(func(l *loop.Loop) bool { return l.ClockWasAhead(now) }) {
		if h := e.Handle(l.ID); h != nil {
			e.applyOrLog(h, loop.Wake{Up: e.started})
		}
	}
}

// wallClock tells a machine that has slept from a server that is only busy, as
// with thousands of loops due at once: a busy one goes on reading the clock.
type wallClock struct{ awakeSince, lastRead time.Time }

func (c *wallClock) read() time.Time {
	now := time.Now().Round(0)
	if gap := now.Sub(c.lastRead); gap < 0 || gap > loop.Lateness {
		c.awakeSince = now
	}
	c.lastRead = now
	return now
}

// dueBy returns the loops that are due by a time, in the order to wake them.
func (e *Engine) dueBy(limit time.Time) []*loop.Loop {
	due := e.Loops(func(l *loop.Loop) bool { return !l.NextWake().IsZero() && !l.NextWake().After(limit) })
	slices.SortFunc(due, loop.WakeOrder)
	return due
}

// wake wakes those of the loops whose time has come, and returns the time of the next, if there is one.
func (e *Engine) wake(loops []*loop.Loop, clock *wallClock) time.Time {
	clock.read()
	for _, l := range loops {
		at := l.NextWake()
		if at.After(clock.read()) {
			return at
		}
		if h := e.Handle(l.ID); h != nil && h.Loop().NextWake().Equal(at) {
			e.applyOrLog(h, loop.Wake{Up: e.started, Awake: clock.awakeSince})
		}
	}
	return time.Time{}
}

// fillSlots gives the free slots to the runs that wait for one.
func (e *Engine) fillSlots(clock *wallClock) {
	waiting := e.Loops((*loop.Loop).WaitsForSlot)
	slices.SortFunc(waiting, loop.SlotOrder)
	for _, l := range waiting {
		if e.freeSlots() <= 0 {
			return
		}
		if h := e.Handle(l.ID); h != nil {
			clock.read()
			e.applyOrLog(h, loop.Wake{Up: e.started, Awake: clock.awakeSince})
		}
	}
}

// Queue returns the queue as it is now.
func (e *Engine) Queue() loop.Queue {
	settings := e.machine.Settings().Queue
	return loop.Queue{
		Auto:           settings.Auto,
		SettingsUnread: e.requireSettings() != nil,
		Slots:          settings.Slots,
		MaxAttention:   settings.MaxAttention,
		Loops:          e.Loops(func(l *loop.Loop) bool { return l.Goal != nil && l.State != loop.Done && !l.IsTask() }),
		Input:          e.input(Caller{}, nil),
	}
}

// drainQueue starts as many queued loops as the rules allow.
func (e *Engine) drainQueue() {
	for _, l := range e.Queue().Due() {
		if h := e.Handle(l.ID); h != nil {
			e.applyOrLog(h, loop.Start{FromQueue: true})
		}
	}
}
