package engine

import (
	"slices"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// maxNap bounds each sleep. Timers stand still while a laptop is shut, so the
// wall clock must be read again soon after it opens.
const maxNap = 30 * time.Second

// Nudge has the engine look again at its timers and its queue.
func (e *Engine) Nudge() {
	select {
	case e.poke <- struct{}{}:
	default:
	}
}

// keepTime wakes loops whose time has come, and starts queued ones.
func (e *Engine) keepTime() {
	for e.ctx.Err() == nil {
		nap := e.wakeDue()
		e.drainQueue()
		select {
		case <-e.ctx.Done():
		case <-e.poke:
		case <-time.After(nap):
		}
	}
}

// wakeDue wakes the loops that are due, and returns how long until the next is.
func (e *Engine) wakeDue() time.Duration {
	now := time.Now().Round(0)
	next := now.Add(maxNap)
	due := e.Loops(func(l *loop.Loop) bool {
		if l.WakeAt.After(now) && l.WakeAt.Before(next) {
			next = l.WakeAt
		}
		return !l.WakeAt.IsZero() && !l.WakeAt.After(now)
	})
	slices.SortFunc(due, loop.WakeOrder)
	for _, l := range due {
		if en := e.entry(l.ID); en != nil {
			e.hear(en, loop.Wake{Up: e.up})
		}
	}
	return time.Until(next)
}

// drainQueue starts as many queued loops as the rules allow.
func (e *Engine) drainQueue() {
	queue := e.settings().Queue
	if !queue.Auto {
		return
	}
	goals := e.Loops(func(l *loop.Loop) bool { return l.Goal != nil && l.State != loop.Done })
	for _, l := range loop.Dequeue(goals, queue.Slots, queue.MaxAttention, e.input(Caller{}, nil)) {
		if en := e.entry(l.ID); en != nil {
			e.hear(en, loop.Start{FromQueue: true})
		}
	}
}
