package engine

import (
	"context"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// Preview says how a goal loop is sealed, or would be if it started now.
func (e *Engine) Preview(ctx context.Context, ref Ref) (Created, error) {
	en, p, err := e.reachGoal(ctx, ref, nil)
	if err != nil {
		return Created{}, err
	}
	made, _, err := preview(ctx, p, en.loop())
	return made, err
}

func preview(ctx context.Context, p project.Project, l loop.Loop) (Created, loop.Sealing, error) {
	made := Created{View: l.View()}
	origin, err := presentOrigin(ctx, p, l)
	if err != nil {
		return made, loop.Sealing{}, err
	}
	sealing, err := plan(ctx, p, l, origin, &made)
	return made, sealing, err
}

// SealQuery asks how settings that may not be saved yet would seal a project.
type SealQuery struct {
	Dir string `json:"dir"`
	// Loop is the id of the goal loop that they are for, if it exists.
	Loop string    `json:"loop,omitempty"`
	Spec loop.Spec `json:"spec"`
}

// SealedFiles lists every file of the commit that a loop starts from, and which are sealed.
type SealedFiles struct {
	Files    []string `json:"files"`
	Hidden   []string `json:"hidden,omitempty"`
	Locked   []string `json:"locked,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// SealedFiles works out a seal, and saves nothing.
func (e *Engine) SealedFiles(ctx context.Context, q SealQuery) (SealedFiles, error) {
	l := loop.Loop{Project: q.Dir, Goal: &loop.Goal{}}
	if en := e.entry(q.Loop); en != nil && en.loop().Goal != nil {
		l = en.loop()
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
