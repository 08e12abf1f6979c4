package ops

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/engine/machine"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

// Ref names a loop.
type Ref struct {
	// Dir is a folder of its project. Outside any project, a name is enough if
	// only one loop has it.
	Dir string `json:"dir,omitempty"`
	// Name is its name, its slug or its id.
	Name string `json:"name"`
}

func (o *Ops) find(ref Ref) (*engine.Handle, error) {
	if h := o.engine.Handle(ref.Name); h != nil {
		return h, nil
	}
	ref.Name = text.Clip(ref.Name, 2*spec.MaxName) // No loop's is as long, and errors repeat it.
	root, _ := o.root(ref.Dir)
	named := o.Loops(func(l *loop.Loop) bool { return l.Named(ref.Name) })
	for _, l := range named {
		if h := o.engine.Handle(l.ID); h != nil && (l.Project == root || root == "" && len(named) == 1) {
			return h, nil
		}
	}
	if len(named) > 0 {
		if gone := machine.RequireProject(*named[0]); gone != nil {
			return nil, fault.NotFound("there is a loop called %q, but %s", ref.Name, gone.Error()).Then(fault.NextAfter(gone)...)
		}
		return nil, fault.NotFound("there is no loop called %q here, but %s has one; name its project with -C", ref.Name, named[0].Project)
	}
	var slugs []string
	for _, l := range o.Loops(func(l *loop.Loop) bool { return l.Project == root && !l.IsTask() }) {
		slugs = append(slugs, l.Slug)
	}
	slices.Sort(slugs)
	const most = 10
	longer := slices.DeleteFunc(slices.Clone(slugs), func(slug string) bool { return !strings.HasPrefix(slug, ref.Name) })
	if len(longer) > 0 && len(longer) <= most {
		return nil, fault.NotFound("there is no loop called %q, and the whole name is needed here", ref.Name).Among(longer...)
	}
	if len(slugs) == 0 || len(slugs) > most {
		return nil, fault.NotFound("there is no loop called %q", ref.Name).Then(next.List.To("List them"))
	}
	return nil, fault.NotFound("there is no loop called %q", ref.Name).Among(slugs...)
}

// root returns the project that a folder lies in, or "" if no folder is given.
func (o *Ops) root(dir string) (string, error) {
	// The usual case needs no git, and still works once a project has been deleted.
	if dir == "" || len(o.Loops(func(l *loop.Loop) bool { return l.Project == dir })) > 0 {
		return dir, nil
	}
	p, err := project.Find(context.WithoutCancel(o.ctx), dir)
	return p.Root, err
}

// findWithProject finds a loop and opens its repository.
func (o *Ops) findWithProject(ctx context.Context, ref Ref, callerEnv []string) (*engine.Handle, project.Project, error) {
	h, err := o.find(ref)
	if err != nil {
		return nil, project.Project{}, err
	}
	p, err := o.machine.Project(ctx, h.Loop(), callerEnv)
	return h, p, err
}

func (o *Ops) findGoalAndProject(ctx context.Context, ref Ref, callerEnv []string) (*engine.Handle, project.Project, error) {
	h, p, err := o.findWithProject(ctx, ref, callerEnv)
	if err == nil && h.Loop().Goal == nil {
		err = fault.Refused("%s is a scheduled loop, and this is for goal loops", h.Loop().Slug)
	}
	return h, p, err
}

// Filter picks loops. Its zero value picks all.
type Filter struct {
	// Dir is a folder of the one project to list.
	Dir         string    `json:"dir,omitempty"`
	Kind        spec.Kind `json:"kind,omitempty"`
	NeedsPerson bool      `json:"needs_person,omitempty"`
}

// List returns loops, the newest first.
func (o *Ops) List(f Filter) ([]loop.View, error) {
	if f.Kind != "" {
		if err := f.Kind.Validate(); err != nil {
			return nil, err
		}
	}
	root, err := o.root(f.Dir)
	if err != nil {
		return nil, err
	}
	loops := o.Loops(func(l *loop.Loop) bool {
		return (root == "" || l.Project == root) && (f.Kind == "" || l.Spec.Kind == f.Kind) && !l.IsTask()
	})
	slices.SortFunc(loops, func(a, b *loop.Loop) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
	holds := o.engine.Queue().Holds()
	views := make([]loop.View, 0, len(loops))
	for _, l := range loops {
		if v := view.Held(*l, holds[l.ID]); v.NeedsPerson || !f.NeedsPerson {
			views = append(views, v)
		}
	}
	return views, nil
}
