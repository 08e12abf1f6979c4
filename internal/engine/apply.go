package engine

import (
	"errors"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/store"
)

// Caller is the person behind a request.
type Caller struct {
	Name string
	// Env, if set, is the environment that the loop runs with from here on.
	Env []string
	// Seen, if set, is the loop's subject as they last saw it.
	Seen string
}

// Apply is the one way in which a loop changes. It returns the loop as it is afterwards.
func (e *Engine) Apply(h *Handle, by Caller, event loop.Event) (loop.Loop, error) {
	defer e.updateParentOf(h)
	h.mu.Lock()
	defer h.mu.Unlock()
	return e.apply(h, by, event)
}

// apply is Apply for a handle that is locked.
func (e *Engine) apply(h *Handle, by Caller, event loop.Event) (loop.Loop, error) {
	before := h.Loop()
	if h.removed {
		return before, fault.NotFound("%s has been removed", before.Slug)
	}
	in := e.input(by, event)
	if before.Scheduled != nil {
		if mayBeginRun(event) {
			e.slotsMu.Lock()
			defer e.slotsMu.Unlock()
		}
		if err := e.addScheduledInput(&in, before); err != nil {
			return before, err
		}
		switch event.(type) {
		case loop.Edit, loop.Resume:
			before.Path = WidenPath(before.Path, by.Env)
		}
	}
	after, actions, err := next(before, in)
	if err != nil {
		return before, err
	}
	// A person is told at once. With nobody there the step fails, which sends a notice.
	if by.Name != "" && has[loop.Begin](actions) {
		if err := e.requireSettings(); err != nil {
			return before, err
		}
	}
	return after, e.commit(h, by, in, after, actions)
}

// next asks the rules. They change nothing in place, so a panic in them costs only this event.
func next(l loop.Loop, in loop.Input) (after loop.Loop, actions []loop.Action, err error) {
	defer panics.Catch(func(cause error) {
		after = l
		err = cause
	}, slog.String("loop", l.Slug))
	return loop.Next(l, in)
}

// applyOrLog applies an event that nobody waits on. The rules may refuse it: the
// loop can have moved on since the event was made.
func (e *Engine) applyOrLog(h *Handle, event loop.Event) {
	if l, err := e.Apply(h, Caller{}, event); !Refused(err) {
		logFailure("apply an event", l, err)
	}
}

// Refused reports whether an error of Apply is the rules saying no, and not a failure.
func Refused(err error) bool {
	_, ok := errors.AsType[*fault.Error](err)
	return ok
}

// WidenPath adds to a loop's PATH the folders of a caller's that it lacks. They
// go last, so that no edit can change which program a run already finds.
func WidenPath(saved string, callerEnv []string) string {
	dirs := filepath.SplitList(saved)
	for _, dir := range filepath.SplitList(proc.Getenv(callerEnv, "PATH")) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

func (e *Engine) input(by Caller, event loop.Event) loop.Input {
	in := loop.Input{At: time.Now().Round(0), By: by.Name, Seen: by.Seen, Event: event}
	in.DaySpent = e.daySpent()
	in.Resumes = e.resume && e.ctx.Err() == nil
	e.mu.RLock()
	defer e.mu.RUnlock()
	in.Limits = e.limits
	return in
}

// commit stores a loop's new state, acts on it, and then shows it to readers.
func (e *Engine) commit(h *Handle, by Caller, in loop.Input, l loop.Loop, actions []loop.Action) error {
	if has[loop.MoveBranch](actions) {
		h.branch.want(l)
	}
	if l.ActiveStep == nil && l.State != loop.Running {
		// Whoever sees the loop at rest, even after a crash, finds its branch in place.
		e.flushBranch(h)
	}
	if err := e.machine.Store.Write(func(tx *store.Tx) { record(tx, in, l, actions) }); err != nil {
		return err
	}
	// A run by hand has the environment of one by the clock, so it shows what that will do.
	if by.Env != nil && l.Scheduled == nil {
		h.callerEnv = by.Env
	}
	before := h.Loop()
	e.usedSlots.Add(slotsOf(l) - slotsOf(before))
	cameToRest := l.ActiveStep == nil && before.ActiveStep != nil
	if cameToRest {
		e.forgetAskedRound(h)
		e.executor.Rest(l.ID)
		if l.State == loop.Review || l.State == loop.Halted {
			e.machine.Workspaces.Shrink(l.ID)
		}
	}
	if before.Reason == loop.ReasonPreparing && l.Reason != loop.ReasonPreparing {
		e.tasks.Go(func() { h.reclaimWorkspace("the preparation was stopped") })
	}
	for _, action := range actions {
		e.act(h, l, action)
	}
	h.state.Store(&l)
	e.announce(h)
	overdue := cameToRest && !l.WakeAt.IsZero() && l.WakeAt.Before(in.At)
	freedSlot := slotsOf(l) < slotsOf(before)
	if overdue || freedSlot || l.State != before.State || !l.NextWake().Equal(before.NextWake()) || has[loop.Limit](actions) {
		e.Nudge()
	}
	return nil
}

func has[A loop.Action](actions []loop.Action) bool {
	for _, action := range actions {
		if _, ok := action.(A); ok {
			return true
		}
	}
	return false
}

// record writes all that an event changes.
func record(tx *store.Tx, in loop.Input, l loop.Loop, actions []loop.Action) {
	tx.PutLoop(l)
	for _, action := range actions {
		switch a := action.(type) {
		case loop.Keep:
			tx.PutStep(l.ID, a.Record)
			if e, ok := in.Event.(loop.Finished); ok && l.Goal != nil && e.Step == a.Record.ID {
				steps.KeepNotes(tx, l, e.Result)
			}
			if r := a.Record.Result; r != nil && r.Usage != (spec.Usage{}) {
				tx.AddSpend(in.At, r.Usage)
			}
		case loop.KeepTests:
			steps.KeepTests(tx, l, a.Lists)
		case loop.KeepPlan:
			steps.KeepPlan(tx, l, a.Plan)
		case loop.KeepRound:
			steps.KeepRound(tx, l, a.Checks)
		case loop.KeepNotes:
			tx.PutDocument(l.ID, steps.NotesDocument, a.Notes)
		case loop.KeepRun:
			tx.PutRun(l.ID, a.Run)
		case loop.Remember:
			tx.PutMemory(l.ID, a.Version)
		case loop.Say:
			tx.AddEvent(l.ID, loop.Line{At: in.At, Tone: a.Tone, Text: a.Text, By: in.By})
		case loop.Limit:
			tx.PutLimit(a.Agent, a.Until)
		case loop.Forget:
			tx.DeleteDocuments(l.ID)
		}
	}
}

// act does what lies outside the store.
func (e *Engine) act(h *Handle, l loop.Loop, action loop.Action) {
	switch a := action.(type) {
	case loop.Begin:
		e.launch(h, l, false)
	case loop.Cancel:
		h.running.cancel()
	case loop.MoveBranch:
		e.moveBranchSoon(h)
	case loop.Archive:
		logFailure("keep the old work", l, e.archive(l, a))
	case loop.Limit:
		e.setLimit(a)
	case loop.Notify:
		e.notify(l, h.callerEnv, a)
	case loop.KeepRun:
		if a.Run.Status != loop.RunRunning && a.Run.Number > loop.MaxRuns {
			e.TrimRunsSoon(l)
		}
	case loop.Discard:
		h.callerEnv = nil
		logFailure("remove the workspaces", l, e.machine.Workspaces.Discard(l.ID))
	}
}

// setLimit replaces the map, since inputs that are being applied still read the old one.
func (e *Engine) setLimit(a loop.Limit) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.limits = maps.Clone(e.limits)
	e.limits[a.Agent] = a.Until
}
