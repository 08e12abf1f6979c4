package ops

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
func (o *Ops) Remove(ref Ref, withDestination bool) (Removed, error) {
	h, err := o.find(ref)
	if err != nil {
		return Removed{}, err
	}
	if l := h.Loop(); l.IsTask() {
		return Removed{}, l.OnlyItsList()
	}
	l, err := o.engine.Delete(h, withDestination)
	if err != nil {
		return Removed{}, err
	}
	removed := Removed{Name: l.Slug, Left: o.clean(l)}
	for _, d := range sparedDestinations(l) {
		removed.Left = append(removed.Left, fmt.Sprintf("the destination %s of %s, until you prune", d.Name, d.Provider))
	}
	return removed, nil
}

// clean removes a deleted loop's files and refs, and names what it could not.
func (o *Ops) clean(l loop.Loop) (left []string) {
	if l.IsList() {
		left = o.removeTasks(l)
	}
	_, err := o.removeDestinations(l)
	for _, err := range []error{
		err, o.removeWorkspaces(l), workspace.Remove(o.machine.Home.Logs(l.ID)), o.removeCheckout(l), o.removeRefs(l),
	} {
		if err != nil {
			left = append(left, err.Error())
		}
	}
	if len(left) == 0 {
		if err := o.machine.Store.Write(func(tx *store.Tx) { tx.ClearLeftover(l.ID) }); err != nil {
			slog.Error("forget a removed loop", "loop", l.Slug, "project", l.Project, "error", err)
		}
	}
	return left
}

func (o *Ops) removeRefs(l loop.Loop) error {
	if !home.Exists(l.Project) {
		return nil
	}
	ctx := context.WithoutCancel(o.ctx)
	p, err := project.Find(ctx, l.Project)
	if err != nil {
		return err
	}
	// The branch stays if it is how the work landed, or if a new loop has taken the name.
	landed := l.Goal != nil && l.Goal.Landing != nil && l.Goal.Landing.Way == loop.ByBranch
	reused := len(o.Loops(func(other *loop.Loop) bool { return other.Project == l.Project && other.Slug == l.Slug })) > 0
	if !landed && !reused {
		err = p.DeleteBranch(ctx, l.Branch())
	}
	return errors.Join(err, p.DeleteRefs(ctx, l.Refs()), p.TidyLanding(project.Landing{Refs: l.Refs()}))
}

// removeLeftovers finishes the removals that an earlier server could not.
func (o *Ops) removeLeftovers() {
	o.retryDestinations()
	loops, err := o.machine.Store.Leftovers(o.ctx)
	if err != nil && o.ctx.Err() == nil {
		slog.Error("list leftovers", "error", err)
	}
	for _, l := range loops {
		for _, left := range o.clean(l) {
			slog.Warn("left behind", "loop", l.Slug, "what", left)
		}
	}
}
