package engine

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/token"
)

// Caller is the person behind a request.
type Caller struct {
	Name string
	// Env, if set, is the environment that the loop runs with from here on.
	Env []string
}

// Send applies a person's event to a loop, and returns the loop as it is then.
func (e *Engine) Send(ref Ref, by Caller, event loop.Event) (loop.View, error) {
	en, err := e.find(ref)
	if err != nil {
		return loop.View{}, err
	}
	return e.send(en, by, event)
}

func (e *Engine) send(en *entry, by Caller, event loop.Event) (loop.View, error) {
	if e.ctx.Err() != nil {
		return loop.View{}, loop.Refused("the server is stopping; try again in a moment")
	}
	if err := e.vetLanding(en.loop(), event); err != nil {
		return loop.View{}, err
	}
	l, err := e.apply(en, by, event)
	return l.View(), err
}

// LoopOf returns the loop of an agent whose step is still in hand.
func (e *Engine) LoopOf(c token.Claim) (loop.Loop, error) {
	if en := e.entry(c.Loop); en != nil {
		// The lock waits for the event that began the step to be published.
		en.mu.Lock()
		defer en.mu.Unlock()
		if l := en.loop(); l.Work != nil && l.Work.ID == c.Step || c.Chat != "" && l.Reason == loop.ReasonPreparing {
			return l, nil
		}
	}
	return loop.Loop{}, loop.Forbidden("this token's step is not running")
}

// Hear applies what an agent said through a tool.
func (e *Engine) Hear(c token.Claim, event loop.Event) error {
	if _, err := e.LoopOf(c); err != nil {
		return err
	}
	en, err := e.find(Ref{Name: c.Loop})
	if err != nil {
		return err
	}
	en.mu.Lock()
	lent := en.env
	en.mu.Unlock()
	if event, err = e.masker(en, append(slices.Clip(lent), "RONDO_TOKEN="+e.Key.Mint(c))).Said(event); err == nil {
		_, err = e.apply(en, Caller{}, event)
	}
	return err
}

// hear applies an event that nobody waits on. The rules may refuse it: the loop
// can have moved on since the event was made.
func (e *Engine) hear(en *entry, event loop.Event) {
	if l, err := e.apply(en, Caller{}, event); !refused(err) {
		logFailure("apply an event", l, err)
	}
}

func refused(err error) bool {
	_, ok := errors.AsType[*loop.Error](err)
	return ok
}

// apply is the one way in which a loop changes.
func (e *Engine) apply(en *entry, by Caller, event loop.Event) (loop.Loop, error) {
	en.mu.Lock()
	defer en.mu.Unlock()
	before := en.loop()
	if en.removed {
		return before, loop.NotFound("%s has been removed", before.Slug)
	}
	in := e.input(by, event)
	if before.Scheduled != nil {
		if mayBeginRun(event) {
			e.claiming.Lock()
			defer e.claiming.Unlock()
		}
		if err := e.inform(&in, before); err != nil {
			return before, err
		}
		switch event.(type) {
		case loop.Edit, loop.Resume:
			before.Path = widenPath(before.Path, by.Env)
		}
	}
	after, actions, err := loop.Next(before, in)
	if err != nil {
		return before, err
	}
	return after, e.commit(en, by, in, after, actions)
}

func (e *Engine) input(by Caller, event loop.Event) loop.Input {
	in := loop.Input{At: time.Now().Round(0), By: by.Name, Event: event}
	in.DayLeft = e.dayLeft(in.At)
	e.mu.RLock()
	defer e.mu.RUnlock()
	in.Limits = e.limits
	return in
}

// commit stores a loop's new state, acts on it, and then shows it to readers.
func (e *Engine) commit(en *entry, by Caller, in loop.Input, l loop.Loop, actions []loop.Action) error {
	if has[loop.MoveBranch](actions) {
		en.branch.want(l)
	}
	if l.Work == nil {
		// Whoever sees the loop at rest, even after a crash, finds its branch in place.
		e.moveBranch(en)
	}
	if err := e.Store.Write(func(tx *store.Tx) { record(tx, in, l, actions) }); err != nil {
		return err
	}
	// A run by hand has the environment of one by the clock, so it shows what that will do.
	if by.Env != nil && l.Scheduled == nil {
		en.env = by.Env
	}
	before := en.loop()
	e.running.Add(slotsOf(l) - slotsOf(before))
	if l.Work == nil && before.Work != nil {
		e.Executor.Rest(l.ID)
	}
	if before.Reason == loop.ReasonPreparing && l.Reason != loop.ReasonPreparing {
		e.tasks.Go(func() { en.recall("the preparation was stopped") })
	}
	for _, action := range actions {
		e.act(en, l, action)
	}
	en.state.Store(&l)
	e.ring(en)
	overdue := l.Work == nil && before.Work != nil && !l.WakeAt.IsZero() && l.WakeAt.Before(in.At)
	if overdue || l.State != before.State || !l.WakeAt.Equal(before.WakeAt) || has[loop.Limit](actions) {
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
				keepDocuments(tx, l, a.Record.Purpose, e.Result)
			}
			if r := a.Record.Result; r != nil && r.Usage != (loop.Usage{}) {
				tx.AddSpend(in.At, r.Usage)
			}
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
func (e *Engine) act(en *entry, l loop.Loop, action loop.Action) {
	switch a := action.(type) {
	case loop.Begin:
		e.launch(en, l, false)
	case loop.Cancel:
		en.flight.cancel()
	case loop.MoveBranch:
		e.moveBranchSoon(en)
	case loop.Archive:
		logFailure("keep the old work", l, e.archive(l, a))
	case loop.Limit:
		e.setLimit(a)
	case loop.Notify:
		e.notify(l, en.env, a)
	case loop.KeepRun:
		if a.Run.Status != loop.RunRunning && a.Run.Number > loop.MaxRuns {
			e.tasks.Go(func() { logFailure("remove old runs", l, e.tidy(l)) })
		}
	case loop.Discard:
		en.env = nil
		logFailure("remove the workspaces", l, e.Workspaces.Remove(l.ID))
	}
}

// setLimit replaces the map, since inputs that are being applied still read the old one.
func (e *Engine) setLimit(a loop.Limit) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.limits = maps.Clone(e.limits)
	e.limits[a.Agent] = a.Until
}
