package engine

import (
	"cmp"
	"context"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// Edit replaces a loop's settings. A revision, if given, must be the present
// one, so that a slow editor cannot undo what happened meanwhile.
func (e *Engine) Edit(ctx context.Context, ref Ref, by Caller, spec loop.Spec, revision *int) (made Created, err error) {
	en, p, err := e.reach(ctx, ref, by.Env)
	if err != nil {
		return made, err
	}
	l := en.loop()
	old := l.Spec
	spec.Name, spec.From = cmp.Or(strings.TrimSpace(spec.Name), old.Name), cmp.Or(spec.From, old.From)
	spec.TZ = cmp.Or(spec.TZ, old.TZ)
	if err = spec.Validate(); err == nil && !spec.SameCast(old) {
		if spec.Pool == old.Pool {
			spec.Pool = e.placeOf(old)
		}
		spec, err = e.cast(spec, p, &Created{})
	}
	if err == nil && spec.From != old.From {
		var source project.Source
		if source, err = p.Resolve(ctx, spec.From); l.Goal != nil {
			spec.From = source.Name
		}
	}
	if l.Spec = spec; err == nil && l.Scheduled != nil {
		l.Path = widenPath(l.Path, by.Env)
		made.Warnings, err = e.rehearse(ctx, l, old, by.Env)
	} else {
		by.Env = nil // A goal loop keeps the environment that set it going.
	}
	if err != nil {
		return made, err
	}

	// Not before now: an agent or a remote can take minutes to answer.
	e.creating.Lock()
	defer e.creating.Unlock()
	if revision != nil && *revision != en.loop().Revision {
		return made, loop.Refused("%s was changed while you were editing it; edit it again", l.Slug)
	}
	if spec.Name != en.loop().Spec.Name {
		err = e.nameFree(l)
	}
	if err == nil {
		made.View, err = e.send(en, by, loop.Edit{Spec: spec})
	}
	return made, err
}
