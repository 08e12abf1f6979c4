package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// Ref names a loop.
type Ref struct {
	// Dir is a folder of its project. Outside any project, a name is enough if
	// only one loop has it.
	Dir string `json:"dir,omitempty"`
	// Name is its name, its slug or its id.
	Name string `json:"name"`
}

func (e *Engine) find(ref Ref) (*entry, error) {
	if en := e.entry(ref.Name); en != nil {
		return en, nil
	}
	ref.Name = loop.Clip(ref.Name, 2*loop.MaxName) // No loop's is as long, and errors repeat it.
	root, _ := e.root(ref.Dir)
	named := e.Loops(func(l *loop.Loop) bool { return l.Named(ref.Name) })
	for _, l := range named {
		if en := e.entry(l.ID); en != nil && (l.Project == root || root == "" && len(named) == 1) {
			return en, nil
		}
	}
	if len(named) > 0 {
		if gone := stillThere(*named[0]); gone != nil {
			return nil, loop.NotFound("there is a loop called %q, but %v", ref.Name, gone)
		}
		return nil, loop.NotFound("there is no loop called %q here, but %s has one; name its project with -C", ref.Name, named[0].Project)
	}
	var slugs []string
	for _, l := range e.Loops(func(l *loop.Loop) bool { return l.Project == root }) {
		slugs = append(slugs, l.Slug)
	}
	slices.Sort(slugs)
	const most = 10
	if len(slugs) == 0 || len(slugs) > most {
		return nil, loop.NotFound("there is no loop called %q; `rondo ls` lists them", ref.Name)
	}
	return nil, loop.NotFound("there is no loop called %q", ref.Name).Among(slugs...)
}

// root returns the project that a folder lies in, or "" if no folder is given.
func (e *Engine) root(dir string) (string, error) {
	// The usual case needs no git, and still works once a project has been deleted.
	if dir == "" || len(e.Loops(func(l *loop.Loop) bool { return l.Project == dir })) > 0 {
		return dir, nil
	}
	p, err := project.Find(context.WithoutCancel(e.ctx), dir)
	return p.Root, err
}

// project opens a loop's repository, for commands that run with its environment.
func (e *Engine) project(ctx context.Context, l loop.Loop, lent []string) (project.Project, error) {
	if err := stillThere(l); err != nil {
		return project.Project{}, err
	}
	p, err := project.Find(ctx, l.Project)
	if err == nil {
		p.Env, err = e.environment(l, lent)
	}
	return p, err
}

// stillThere refuses a loop whose project has been moved or deleted.
func stillThere(l loop.Loop) error {
	if _, err := os.Stat(l.Project); errors.Is(err, fs.ErrNotExist) {
		return loop.Refused("the project is no longer at %s; move it back, or remove the loop with `rondo rm %s`", l.Project, l.ID)
	}
	return nil
}

// reach finds a loop and opens its repository.
func (e *Engine) reach(ctx context.Context, ref Ref, lent []string) (*entry, project.Project, error) {
	en, err := e.find(ref)
	if err != nil {
		return nil, project.Project{}, err
	}
	p, err := e.project(ctx, en.loop(), lent)
	return en, p, err
}

func (e *Engine) reachGoal(ctx context.Context, ref Ref, lent []string) (*entry, project.Project, error) {
	en, p, err := e.reach(ctx, ref, lent)
	if err == nil && en.loop().Goal == nil {
		err = loop.Refused("%s is a scheduled loop, and this is for goal loops", en.loop().Slug)
	}
	return en, p, err
}

// Filter picks loops. Its zero value picks all.
type Filter struct {
	// Dir is a folder of the one project to list.
	Dir         string    `json:"dir,omitempty"`
	Kind        loop.Kind `json:"kind,omitempty"`
	NeedsPerson bool      `json:"needs_person,omitempty"`
}

// List returns loops, the newest first.
func (e *Engine) List(f Filter) ([]loop.View, error) {
	if f.Kind != "" {
		if err := f.Kind.Validate(); err != nil {
			return nil, err
		}
	}
	root, err := e.root(f.Dir)
	if err != nil {
		return nil, err
	}
	loops := e.Loops(func(l *loop.Loop) bool {
		return (root == "" || l.Project == root) && (f.Kind == "" || l.Spec.Kind == f.Kind)
	})
	slices.SortFunc(loops, func(a, b *loop.Loop) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
	views := make([]loop.View, 0, len(loops))
	for _, l := range loops {
		if v := l.View(); v.NeedsPerson || !f.NeedsPerson {
			views = append(views, v)
		}
	}
	return views, nil
}
