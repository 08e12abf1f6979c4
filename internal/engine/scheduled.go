package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/store"
)

// addScheduledInput adds to an input what the rules of a scheduled loop ask for.
func (e *Engine) addScheduledInput(in *loop.Input, l loop.Loop) error {
	in.FreeSlots = e.freeSlots()
	basis, ok := l.Scheduled.Basis(in.Event)
	if !ok {
		return nil
	}
	ctx := context.WithoutCancel(e.ctx)
	base, baseErr := e.machine.Store.Memory(ctx, l.ID, basis)
	present, err := e.machine.Store.Memory(ctx, l.ID, l.Scheduled.Memory)
	in.Memories = loop.Memories{Base: base.Text, Present: present.Text}
	return cmp.Or(baseErr, err)
}

func (e *Engine) freeSlots() int { return e.machine.Settings().RunSlots - int(e.usedSlots.Load()) }

// slotsOf counts the slots for runs that a loop takes up.
func slotsOf(l loop.Loop) int64 {
	if l.Scheduled != nil && l.Scheduled.ActiveRun != nil {
		return 1
	}
	return 0
}

// mayBeginRun reports whether an event could take a slot.
func mayBeginRun(event loop.Event) bool {
	switch event.(type) {
	case loop.Start, loop.Wake:
		return true
	}
	return false
}

// HoldRuns keeps every run in its loop's history until release is called. It has one holder at a time.
func (e *Engine) HoldRuns() (release func()) {
	e.runsMu.Lock()
	return e.runsMu.Unlock
}

// trimAllRuns removes the old runs that an earlier server did not get to.
func (e *Engine) trimAllRuns() {
	for _, l := range e.Loops(func(l *loop.Loop) bool { return l.Scheduled != nil && l.Scheduled.Runs > loop.MaxRuns }) {
		logFailure("remove old runs", *l, e.trimRuns(*l))
	}
}

// TrimRunsSoon removes, in the background, the runs that have left a loop's history.
func (e *Engine) TrimRunsSoon(l loop.Loop) {
	e.tasks.Go(func() { logFailure("remove old runs", l, e.trimRuns(l)) })
}

// keptLines is how many of a scheduled loop's events outlive their runs.
const keptLines = 500

// trimRuns removes the runs that have left a loop's history. Their records go last,
// so that whatever could not be removed is tried again after the next run.
func (e *Engine) trimRuns(l loop.Loop) error {
	// One at a time, so that a thousand loops due together do not start a thousand gits.
	e.runsMu.Lock()
	defer e.runsMu.Unlock()
	if e.ctx.Err() != nil {
		return nil
	}
	ctx := context.WithoutCancel(e.ctx)
	runs, err := e.machine.Store.Runs(ctx, l.ID)
	_, leaving := loop.Retain(runs, l.Alerts)
	if err != nil || len(leaving) == 0 {
		return err
	}
	for _, r := range leaving {
		if err := e.removeRun(ctx, l, r); err != nil {
			return err
		}
	}
	return e.machine.Store.Write(func(tx *store.Tx) {
		for _, r := range leaving {
			tx.DeleteRun(l.ID, r.Number)
		}
		tx.TrimEvents(l.ID, keptLines)
	})
}

func (e *Engine) removeRun(ctx context.Context, l loop.Loop, r loop.Run) error {
	for _, id := range r.Steps {
		if err := os.Remove(e.machine.LogPath(l.ID, id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.RemoveAll(filepath.Join(e.machine.Home.LeftOut(l.ID), id)); err != nil {
			return err
		}
	}
	if !r.Real() && len(r.Steps) == 0 || !home.Exists(l.Project) {
		return nil // It has no ref.
	}
	p, err := project.Find(ctx, l.Project)
	if err != nil {
		return err
	}
	return p.DeleteRefs(ctx, l.RunRefs(r.Number))
}
