package ops

import (
	"context"

	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// spawner implements steps.Spawner.
type spawner struct{ *Ops }

func (s spawner) NameTaken(project, name string) bool {
	return s.nameFree(loop.Loop{Project: project, Slug: text.Slug(name), Spec: spec.Spec{Name: name}}) != nil
}

func (s spawner) Start(ctx context.Context, parent loop.Loop, spec spec.Spec) (loop.Child, error) {
	made, err := s.Create(ctx, "", Creation{Dir: parent.Project, Spec: spec, Then: ThenQueue, parent: &parent})
	return loop.Child{ID: made.View.ID, Slug: made.View.Slug, State: made.View.State}, err
}

func (s spawner) Add(task loop.Loop, callerEnv []string, first loop.Event) error {
	s.namesMu.Lock()
	defer s.namesMu.Unlock()
	task.ID = newID()
	task.Slug = s.freeSlug(task.Project, task.Slug)
	_, err := s.engine.Add(task, Caller{Env: callerEnv}, first)
	return err
}

func (s spawner) Loop(id string) (loop.Loop, bool) {
	if h := s.engine.Handle(id); h != nil {
		return h.Loop(), true
	}
	return loop.Loop{}, false
}

func (s spawner) Tell(id string, callerEnv []string, event loop.Event) error {
	if h := s.engine.Handle(id); h != nil {
		if _, err := s.engine.Apply(h, Caller{Env: callerEnv}, event); !engine.Refused(err) {
			return err
		}
	}
	return nil
}

func (s spawner) Close(ctx context.Context, id, why string) error {
	for ctx.Err() == nil {
		h := s.engine.Handle(id)
		if h == nil {
			return nil
		}
		_, changed := h.Changed().Listen()
		l, err := s.engine.Apply(h, Caller{}, loop.Withdraw{Why: why})
		if l.State == loop.Done && engine.Refused(err) {
			return nil
		}
		if !engine.Refused(err) {
			return err
		}
		if w := l.ActiveStep; w != nil && !w.Stopped && w.Kind != loop.StepLand {
			if _, err := s.engine.Apply(h, Caller{}, loop.Stop{}); err != nil && !engine.Refused(err) {
				return err
			}
		}
		await(ctx, changed)
	}
	return ctx.Err()
}
