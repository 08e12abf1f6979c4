package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/toolchain"
)

// firstOrigin finds where a new loop starts, and takes in the person's
// uncommitted changes if they asked for that.
func firstOrigin(ctx context.Context, p project.Project, spec loop.Spec) (loop.Origin, error) {
	origin, err := originAt(ctx, p, spec.From)
	if err != nil || !spec.Dirty {
		return origin, err
	}
	if head, err := p.Lookup(ctx, "HEAD"); err != nil {
		return origin, err
	} else if head != origin.Base {
		return origin, loop.Invalid("dirty", "your uncommitted changes are not on %s; check that out, or leave out --from", spec.From)
	}
	if origin.Commit, err = p.CommitDirty(ctx); err == nil {
		origin.Tree, err = p.Repo().Tree(ctx, origin.Commit)
	}
	if origin.Pinned() {
		origin.Dirty = origin.Commit
	}
	return origin, err
}

// leftOut warns of the uncommitted changes that a loop from this checkout will not have.
func leftOut(ctx context.Context, p project.Project, spec loop.Spec, origin loop.Origin) ([]string, error) {
	if spec.Dirty {
		return nil, nil
	}
	if head, err := p.Lookup(ctx, "HEAD"); err != nil || head != origin.Base {
		return nil, err
	}
	changed, err := p.Uncommitted(ctx)
	if len(changed) == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("Your uncommitted changes are left out (%s); --dirty includes them.", loop.List(changed))}, err
}

func originAt(ctx context.Context, p project.Project, from string) (loop.Origin, error) {
	source, err := p.Resolve(ctx, from)
	if err != nil {
		return loop.Origin{}, err
	}
	tree, err := p.Repo().Tree(ctx, source.Commit)
	return loop.Origin{Branch: source.Name, Base: source.Commit, Commit: source.Commit, Tree: tree}, err
}

// presentOrigin is where a loop that has not started would start now.
func presentOrigin(ctx context.Context, p project.Project, l loop.Loop) (loop.Origin, error) {
	if g := l.Goal; g.Started || g.Origin.Pinned() {
		return g.Origin, nil
	}
	return originAt(ctx, p, l.Spec.From)
}

// plan works out how a loop is sealed at an origin, and says so in made.
func plan(ctx context.Context, p project.Project, l loop.Loop, origin loop.Origin, made *Created) (loop.Sealing, error) {
	planned, err := seal.Plan(ctx, p, origin.Commit, l.Spec)
	if err != nil {
		return loop.Sealing{}, err
	}
	if made.From = fmt.Sprintf("from %.40s at %.10s", origin.Branch, origin.Base); origin.Branch == origin.Base {
		made.From = fmt.Sprintf("from %.10s", origin.Base)
	}
	made.Hidden, made.Locked, made.Warnings = planned.Hidden, planned.Locked, append(made.Warnings, planned.Warnings...)
	s := loop.Sealing{Origin: origin, Seal: planned.Seal, Installs: inferred(l.Spec, planned.Files)}
	for _, install := range s.Installs {
		made.Remarks = append(made.Remarks, install.String())
	}
	return s, nil
}

func installs(ctx context.Context, p project.Project, spec loop.Spec, commit string) ([]loop.Install, error) {
	files, err := p.Files(ctx, commit)
	return inferred(spec, files), err
}

// inferred returns the installs that stand in for setup steps, if a loop has none.
func inferred(spec loop.Spec, files []string) []loop.Install {
	if len(spec.Setup) > 0 {
		return nil
	}
	return toolchain.Installs(slices.Values(files))
}

// seal is the chore that seals a loop: at its start, and again when its checks change.
func (e *Engine) seal(ctx context.Context, j job) (loop.Event, error) {
	p, err := e.project(ctx, j.Loop, j.lent)
	if err != nil {
		return nil, err
	}
	sealed := loop.Sealed{About: j.about(), Sealing: j.Goal.Sealing}
	if j.Goal.Started {
		if sealed.Sealing.Seal, err = seal.Relock(ctx, p, j.Goal.Seal, j.Spec); err == nil {
			sealed.Sealing.Installs, err = installs(ctx, p, j.Spec, j.Commit)
		}
		return sealed, err
	}
	origin, err := presentOrigin(ctx, p, j.Loop)
	if err == nil {
		sealed.Sealing, err = plan(ctx, p, j.Loop, origin, &Created{})
	}
	return sealed, err
}

// Run starts a draft or queued loop, whatever the queue would do.
func (e *Engine) Run(ctx context.Context, ref Ref, by Caller) (Created, error) {
	en, p, err := e.reach(ctx, ref, by.Env)
	if err != nil {
		return Created{}, err
	}
	var (
		made  Created
		start loop.Start
	)
	if l := en.loop(); l.State == loop.Planning || l.State == loop.Queued {
		start.Sealing = new(loop.Sealing)
		if made, *start.Sealing, err = preview(ctx, p, l); err != nil {
			return made, err
		}
	}
	made.View, err = e.send(en, by, start)
	return made, err
}

// Prepare has a draft's checks written: by an agent alone, or in a chat.
func (e *Engine) Prepare(ctx context.Context, ref Ref, by Caller, chat bool) (loop.View, error) {
	en, p, err := e.reachGoal(ctx, ref, by.Env)
	if err != nil {
		return loop.View{}, err
	}
	origin, err := presentOrigin(ctx, p, en.loop())
	if err != nil {
		return loop.View{}, err
	}
	return e.send(en, by, loop.Prepare{Origin: origin, Chat: chat})
}
