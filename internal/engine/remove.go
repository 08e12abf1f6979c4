package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/workspace"
)

// Removed is a loop that is gone.
type Removed struct {
	Name string `json:"name"`
	// Left says what could not be removed. The next server to start tries again.
	Left []string `json:"left,omitempty"`
}

// Remove stops a loop and removes all that it has. Its record goes first, so
// that a crash leaves only leftovers, and never half a loop.
func (e *Engine) Remove(ref Ref, withDestination bool) (Removed, error) {
	en, err := e.find(ref)
	if err != nil {
		return Removed{}, err
	}
	l, flight, err := e.unlist(en, withDestination)
	if err != nil {
		return Removed{}, err
	}
	flight.wait()
	en.recall("its loop was removed")
	e.moveBranch(en)
	removed := Removed{Name: l.Slug, Left: e.clean(l)}
	if _, kept := en.loop().Abandon(); !withDestination {
		for _, d := range kept {
			removed.Left = append(removed.Left, fmt.Sprintf("the destination %s of %s, which only --with-destination would have removed", d.Name, d.Provider))
		}
	}
	return removed, nil
}

func (e *Engine) unlist(en *entry, withDestination bool) (loop.Loop, *flight, error) {
	en.mu.Lock()
	defer en.mu.Unlock()
	l := en.loop()
	switch {
	case en.removed:
		return l, nil, loop.NotFound("%s has been removed", l.Slug)
	case l.Work != nil && l.Work.Purpose == loop.ForLand:
		return l, nil, loop.Refused("%s is landing; try again in a moment", l.Slug)
	}
	if !withDestination {
		l, _ = l.Abandon()
	}
	if err := e.Store.Write(func(tx *store.Tx) { tx.PutLoop(l); tx.DeleteLoop(l.ID) }); err != nil {
		return l, nil, err
	}
	e.running.Add(-slotsOf(l))
	if en.removed = true; l.Work != nil {
		en.flight.cancel()
	}
	e.list(l.ID, nil)
	e.ring(en)
	e.Nudge()
	return l, en.flight, nil
}

// clean removes a deleted loop's files and refs, and names what it could not.
func (e *Engine) clean(l loop.Loop) (left []string) {
	e.Executor.Rest(l.ID)
	_, err := e.removeDestinations(l)
	for _, err := range []error{
		err, e.Workspaces.Remove(l.ID), workspace.Remove(e.Home.Logs(l.ID)), e.removeCheckout(l), e.removeRefs(l),
	} {
		if err != nil {
			left = append(left, err.Error())
		}
	}
	if len(left) == 0 {
		logFailure("forget a removed loop", l, e.Store.Write(func(tx *store.Tx) { tx.ClearLeftover(l.ID) }))
	}
	return left
}

func (e *Engine) removeRefs(l loop.Loop) error {
	if !home.Exists(l.Project) {
		return nil
	}
	ctx := context.WithoutCancel(e.ctx)
	p, err := project.Find(ctx, l.Project)
	if err != nil {
		return err
	}
	// The branch stays if it is how the work landed, or if a new loop has taken the name.
	landed := l.Goal != nil && l.Goal.Landing != nil && l.Goal.Landing.Way == loop.ByBranch
	reused := len(e.Loops(func(other *loop.Loop) bool { return other.Project == l.Project && other.Slug == l.Slug })) > 0
	if !landed && !reused {
		err = p.DeleteBranch(ctx, l.Branch())
	}
	return errors.Join(err, p.DeleteRefs(ctx, l.Refs()), p.TidyLanding(project.Landing{Refs: l.Refs()}))
}

// sweep finishes the removals that an earlier server could not.
func (e *Engine) sweep() {
	loops, err := e.Store.Leftovers(e.ctx)
	if err != nil && e.ctx.Err() == nil {
		slog.Error("list leftovers", "error", err)
	}
	for _, l := range loops {
		for _, left := range e.clean(l) {
			slog.Warn("left behind", "loop", l.Slug, "what", left)
		}
	}
	for _, l := range e.Loops(func(l *loop.Loop) bool { return l.Scheduled != nil && l.Scheduled.Runs > loop.MaxRuns }) {
		logFailure("remove old runs", *l, e.tidy(*l))
	}
}
