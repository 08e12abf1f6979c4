package engine

import (
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/store"
)

// Add stores a new loop together with its first event, if it has one.
func (e *Engine) Add(l loop.Loop, by Caller, first loop.Event) (_ loop.Loop, err error) {
	h := newHandle(l)
	in := e.input(by, first)
	var actions []loop.Action
	if first != nil {
		l, actions, err = next(l, in)
		if err != nil {
			return l, err
		}
	}
	defer e.updateParentOf(h)
	// It is listed before its first step starts, since that step's tools look for it.
	h.mu.Lock()
	defer h.mu.Unlock()
	e.list(h)
	err = e.commit(h, by, in, l, actions)
	if err != nil {
		e.unlist(h)
	}
	return l, err
}

// Delete deletes a loop's record, and returns once nothing of it runs. The loop
// that it returns lists the destinations to remove: that of the current run, and
// with allDestinations those of earlier runs too. The store keeps it as a leftover
// until its files are gone, so that a crash never leaves half a loop.
func (e *Engine) Delete(h *Handle, allDestinations bool) (loop.Loop, error) {
	l, running, err := e.deleteRecord(h, allDestinations)
	if err != nil {
		return l, err
	}
	running.wait()
	e.updateParentOf(h)
	h.reclaimWorkspace("its loop was removed")
	e.flushBranch(h)
	e.executor.Rest(l.ID)
	return l, nil
}

func (e *Engine) deleteRecord(h *Handle, allDestinations bool) (loop.Loop, *runningStep, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	l := h.Loop()
	switch {
	case h.removed:
		return l, nil, fault.NotFound("%s has been removed", l.Slug)
	case l.ActiveStep != nil && l.ActiveStep.Kind == loop.StepLand:
		return l, nil, fault.Refused("%s is landing; try again in a moment", l.Slug)
	}
	if !allDestinations {
		l = l.SparingDestinations()
	}
	err := e.machine.Store.Write(func(tx *store.Tx) {
		tx.PutLoop(l)
		tx.DeleteLoop(l.ID)
	})
	if err != nil {
		return l, nil, err
	}
	e.usedSlots.Add(-slotsOf(l))
	if l.ActiveStep != nil {
		h.running.cancel()
	}
	e.unlist(h)
	e.announce(h)
	e.Nudge()
	return l, h.running, nil
}

func (e *Engine) list(h *Handle) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.loops[h.Loop().ID] = h
}

// unlist makes a loop unknown, and deaf to events. Its handle must be locked.
func (e *Engine) unlist(h *Handle) {
	h.removed = true
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.loops, h.Loop().ID)
}
