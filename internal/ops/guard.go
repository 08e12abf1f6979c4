package ops

import (
	"context"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/text"
)

// GuardOf returns the settings of a guard for a finished goal loop, all but its schedule.
func (o *Ops) GuardOf(ref Ref) (spec.Spec, error) {
	h, err := o.find(ref)
	if err != nil {
		return spec.Spec{}, err
	}
	l := h.Loop()
	switch {
	case l.Goal == nil || len(l.Spec.Check) == 0:
		return spec.Spec{}, fault.Refused("%s is not a goal loop with command checks", l.Slug).
			Then(next.Keep.To("Give some", "WHEN").With("check", "CMD"))
	case l.State != loop.Done:
		return spec.Spec{}, fault.Refused("%s has not landed, so its checks would be red on %s",
			l.Slug, l.Spec.From).Then(next.Approve.To("First land it").On(l.Slug))
	}
	settings := l.Spec.Derive(spec.KindScheduled)
	settings.Pool = o.machine.PoolOf(l.Spec)
	settings.Name = "Keep " + l.Slug
	settings.Text = text.Clip(l.Spec.Text, spec.MaxText-1)
	return settings, nil
}

// Keep makes the guard of a finished goal loop, which hands on that loop's notes.
func (o *Ops) Keep(ctx context.Context, by string, of Ref, c Creation) (Created, error) {
	id, err := o.Resolve(of)
	if err != nil {
		return Created{}, err
	}
	notes, err := o.machine.Store.Document(ctx, id, steps.NotesDocument)
	if err != nil {
		return Created{}, err
	}
	made, err := o.Create(ctx, by, c)
	if err != nil {
		return made, err
	}
	return made, o.machine.Store.Write(func(tx *store.Tx) { tx.PutDocument(made.View.ID, steps.NotesDocument, notes) })
}
