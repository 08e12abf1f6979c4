package ops

import (
	"cmp"
	"context"
	"strings"

	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
)

// Edit replaces a loop's settings. A revision, if given, must be the present
// one, so that a slow editor cannot undo what happened meanwhile.
func (o *Ops) Edit(ctx context.Context, ref Ref, by Caller, spec spec.Spec, revision *int) (made Created, err error) {
	h, p, err := o.findWithProject(ctx, ref, by.Env)
	if err != nil {
		return made, err
	}
	l := h.Loop()
	old := l.Spec
	l.Spec, err = o.completeEdit(ctx, p, l, spec)
	if err != nil {
		return made, err
	}
	event := loop.Edit{Spec: l.Spec}
	if l.Goal != nil && l.Spec.Dirty != old.Dirty {
		event.Origin, err = firstOrigin(ctx, p, l.Spec)
		if err != nil {
			return made, err
		}
		if err := steps.Pin(ctx, p, l, event.Origin.Commit); err != nil {
			return made, err
		}
	}
	if l.Scheduled == nil {
		by.Env = nil // A goal loop keeps the environment that it was started with.
	} else {
		l.Path = engine.WidenPath(l.Path, by.Env)
		made.Warnings, err = o.tryRunNeeds(ctx, l, old, by.Env)
		if err != nil {
			return made, err
		}
	}

	// The lock is not taken before now, since an agent or a remote can take minutes to answer.
	o.namesMu.Lock()
	defer o.namesMu.Unlock()
	if revision != nil && *revision != h.Loop().Revision {
		return made, fault.Refused("%s was changed while you were editing it; edit it again", l.Slug)
	}
	if l.Spec.Name != h.Loop().Spec.Name {
		if err := o.nameFree(l); err != nil {
			return made, err
		}
	}
	made.View, err = o.send(h, by, event)
	return made, err
}

// completeEdit validates a loop's new settings, and fills in what they leave open.
func (o *Ops) completeEdit(ctx context.Context, p project.Project, l loop.Loop, spec spec.Spec) (_ spec.Spec, err error) {
	old := l.Spec
	spec.Name = cmp.Or(strings.TrimSpace(spec.Name), old.Name)
	spec.From = cmp.Or(spec.From, old.From)
	spec.TZ = cmp.Or(spec.TZ, old.TZ)
	if err := spec.Validate(); err != nil {
		return spec, err
	}
	if spec.Tasks != old.Tasks && spec.Tasks != "" {
		spec.Tasks, err = taskFilePath(p, p.Dir, spec.Tasks)
		if err != nil {
			return spec, err
		}
	}
	if !spec.SameAgents(old) {
		if spec.Pool == old.Pool {
			spec.Pool = o.machine.PoolOf(old)
		}
		spec, err = o.chooseAgents(spec, p, &Created{})
		if err != nil {
			return spec, err
		}
	}
	if spec.From == old.From {
		return spec, nil
	}
	source, err := p.Resolve(ctx, spec.From)
	if l.Goal != nil {
		spec.From = source.Name
	}
	return spec, err
}
