package steps

import (
	"context"
	"slices"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/toolchain"
)

// OriginAt returns the origin of a loop that starts from a branch or a commit.
func OriginAt(ctx context.Context, p project.Project, from string) (loop.Origin, error) {
	source, err := p.Resolve(ctx, from)
	if err != nil {
		return loop.Origin{}, err
	}
	tree, err := p.Repo().Tree(ctx, source.Commit)
	return loop.Origin{Branch: source.Name, Base: source.Commit, Commit: source.Commit, Tree: tree}, err
}

// PresentOrigin is where a loop started, or where it would start now.
func PresentOrigin(ctx context.Context, p project.Project, l loop.Loop) (loop.Origin, error) {
	if g := l.Goal; g.Started || g.Origin.Pinned() {
		return g.Origin, nil
	}
	return OriginAt(ctx, p, l.Spec.From)
}

// SealPlan is how a loop is sealed, with what the person should know of that.
type SealPlan struct {
	Sealing loop.Sealing
	// Hidden and Locked list files.
	Hidden, Locked []string
	Warnings       []string
}

// PlanSeal works out how a loop is sealed at an origin.
func PlanSeal(ctx context.Context, p project.Project, l loop.Loop, origin loop.Origin) (SealPlan, error) {
	planned, err := seal.Plan(ctx, p, origin.Commit, l.Spec)
	if err != nil {
		return SealPlan{}, err
	}
	return SealPlan{
		Sealing:  loop.Sealing{Origin: origin, Seal: planned.Seal, Installs: inferInstalls(l.Spec, planned.Files)},
		Hidden:   planned.Hidden,
		Locked:   planned.Locked,
		Warnings: planned.Warnings,
	}, nil
}

func installsAt(ctx context.Context, p project.Project, spec loop.Spec, commit string) ([]loop.Install, error) {
	files, err := p.Files(ctx, commit)
	return inferInstalls(spec, files), err
}

// inferInstalls returns the installs that stand in for setup steps, if a loop has none.
func inferInstalls(spec loop.Spec, files []string) []loop.Install {
	if len(spec.Setup) > 0 || spec.NoSetup {
		return nil
	}
	return toolchain.InstallsFor(slices.Values(files), spec.Folder)
}

// sealGoal seals a loop: at its start, and again when its checks change.
func sealGoal(ctx context.Context, j Job) (loop.Event, error) {
	p, err := j.project(ctx)
	if err != nil {
		return nil, err
	}
	if j.Goal.Started {
		return reseal(ctx, p, j)
	}
	origin, err := PresentOrigin(ctx, p, j.Loop)
	if err != nil {
		return nil, err
	}
	plan, err := PlanSeal(ctx, p, j.Loop, origin)
	return loop.Sealed{About: j.about(), Sealing: plan.Sealing}, err
}

func reseal(ctx context.Context, p project.Project, j Job) (_ loop.Event, err error) {
	sealing := j.Goal.Sealing
	sealing.Seal, err = seal.Relock(ctx, p, j.Goal.Seal, j.Spec)
	if err != nil {
		return nil, err
	}
	sealing.Installs, err = installsAt(ctx, p, j.Spec, j.Commit)
	return loop.Sealed{About: j.about(), Sealing: sealing}, err
}
