package ops

import (
	"cmp"
	"context"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/workspace"
)

// Checkout is the person's own checkout of a loop's work.
type Checkout struct {
	Path string `json:"path"`
	// Conflicts lists the files in which their edits clash with newer work.
	Conflicts []string `json:"conflicts,omitempty"`
}

// Open makes the person's checkout, or brings it up to date and keeps their edits.
func (o *Ops) Open(ctx context.Context, ref Ref) (Checkout, error) {
	h, p, err := o.findWithProject(ctx, ref, nil)
	if err != nil {
		return Checkout{}, err
	}
	l := h.Loop()
	if l.Commit == "" {
		return Checkout{}, fault.Refused("%s has no work yet", l.Slug).Then(next.Run.To("Start it").On(l.Slug))
	}
	c := Checkout{Path: o.machine.Home.Checkout(l.ID)}
	c.Conflicts, err = p.Open(ctx, c.Path, l.Commit)
	return c, err
}

// Recheck takes in the edits in the person's checkout and their commits on the
// loop's branch, and runs the checks again.
func (o *Ops) Recheck(ctx context.Context, ref Ref, by Caller) (loop.View, error) {
	h, p, err := o.findGoalAndProject(ctx, ref, by.Env)
	if err != nil {
		return loop.View{}, err
	}
	l, dir := h.Loop(), o.machine.Home.Checkout(h.Loop().ID)
	if !l.Goal.Started && l.Reason != loop.ReasonPrepared || l.Busy() {
		return o.send(h, by, loop.Recheck{})
	}
	edits, err := p.TakeEdits(ctx, dir, l.Branch(), l.Commit, l.Goal.Seal)
	if err != nil {
		return loop.View{}, err
	}
	if len(edits.Paths) == 0 {
		return o.send(h, by, loop.Recheck{})
	}
	conflicts, err := p.Unresolved(ctx, edits.Commit, l.Goal.Conflicts)
	if err != nil {
		return loop.View{}, err
	}
	if err := steps.Pin(ctx, p, l, edits.Commit, edits.Originals); err != nil {
		return loop.View{}, err
	}
	v, err := o.send(h, by, loop.Recheck{
		On: l.Commit, Commit: edits.Commit, Tree: edits.Tree, Originals: cmp.Or(edits.Originals, l.Goal.Seal.Originals),
		Paths: edits.Paths, Entangled: edits.Entangled, Conflicts: conflicts,
	})
	if err == nil && home.Exists(dir) {
		_, err = p.Open(ctx, dir, edits.Commit)
	}
	return v, err
}

// removeCheckout removes the person's checkout, unless it may hold their edits.
func (o *Ops) removeCheckout(l loop.Loop) error {
	ctx, dir := context.WithoutCancel(o.ctx), o.machine.Home.Checkout(l.ID)
	if !home.Exists(dir) {
		return nil
	}
	var edited []string
	p, err := project.Find(ctx, l.Project)
	if err == nil {
		edited, err = p.Edited(ctx, dir)
	}
	switch {
	case err != nil:
		return fault.Refused("%s, which may hold edits of yours; delete it when you have what you need", dir)
	case len(edited) > 0:
		return fault.Refused("%s, with your edits to %s; delete it when you have what you need", dir, text.List(edited))
	}
	return workspace.Remove(dir)
}
