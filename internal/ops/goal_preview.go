package ops

import (
	"context"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/view"
)

// Preview says how a goal loop is sealed, or would be if it started now.
func (o *Ops) Preview(ctx context.Context, ref Ref) (Created, error) {
	h, p, err := o.findGoalAndProject(ctx, ref, nil)
	if err != nil {
		return Created{}, err
	}
	made, _, err := preview(ctx, p, h.Loop())
	return made, err
}

func preview(ctx context.Context, p project.Project, l loop.Loop) (Created, loop.Sealing, error) {
	made := Created{View: view.Of(l)}
	origin, err := steps.PresentOrigin(ctx, p, l)
	if err != nil {
		return made, loop.Sealing{}, err
	}
	sealing, err := planSeal(ctx, p, l, origin, &made)
	return made, sealing, err
}

// SealQuery asks how settings that may not be saved yet would seal a project.
type SealQuery struct {
	Dir string `json:"dir"`
	// Loop is the id of the goal loop that they are for, if it exists.
	Loop string    `json:"loop,omitempty"`
	Spec spec.Spec `json:"spec"`
}

// SealedFiles lists every file of the commit that a loop starts from, and which are sealed.
type SealedFiles struct {
	Files    []string `json:"files"`
	Hidden   []string `json:"hidden,omitempty"`
	Locked   []string `json:"locked,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// SealedFiles works out a seal, and saves nothing.
func (o *Ops) SealedFiles(ctx context.Context, q SealQuery) (SealedFiles, error) {
	l := loop.Loop{Project: q.Dir, Goal: &loop.Goal{}}
	if h := o.engine.Handle(q.Loop); h != nil && h.Loop().Goal != nil {
		l = h.Loop()
	}
	l.Spec = q.Spec
	if err := l.Spec.Validate(); err != nil {
		return SealedFiles{}, err
	}
	p, err := project.Find(ctx, l.Project)
	if err != nil {
		return SealedFiles{}, err
	}
	made, sealing, err := preview(ctx, p, l)
	if err != nil {
		return SealedFiles{}, err
	}
	files, err := p.Files(ctx, sealing.Origin.Commit)
	return SealedFiles{files, made.Hidden, made.Locked, made.Warnings}, err
}
