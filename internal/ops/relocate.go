package ops

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// Relocated says which loops have been attached to a project's new folder.
type Relocated struct {
	From  string   `json:"from"`
	To    string   `json:"to"`
	Loops []string `json:"loops"`
	// Warnings says why others of the project's loops were not.
	Warnings []string `json:"warnings,omitempty"`
}

// Relocate attaches a loop whose project was moved or cloned again to the project
// in ref.Dir, with its work. The project's other loops follow it.
func (o *Ops) Relocate(ctx context.Context, ref Ref, by Caller) (Relocated, error) {
	if ref.Dir == "" {
		return Relocated{}, fault.Invalid("dir", "name the project's new folder")
	}
	p, err := project.Find(ctx, ref.Dir)
	if err != nil {
		return Relocated{}, err
	}
	o.namesMu.Lock()
	defer o.namesMu.Unlock()
	l, err := o.findDetached(ctx, ref)
	if err != nil {
		return Relocated{}, err
	}
	others := o.detached(ctx, func(other *loop.Loop) bool { return other.Project == l.Project && other.ID != l.ID })
	if err := o.relocate(ctx, l, p, by); err != nil {
		return Relocated{}, err
	}
	result := Relocated{From: l.Project, To: p.Root, Loops: []string{l.Slug}}
	for _, other := range others {
		if err := o.relocate(ctx, *other, p, by); err != nil {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%s was left as it is: %v", other.Slug, err))
		} else if !other.IsTask() {
			result.Loops = append(result.Loops, other.Slug)
		}
	}
	slices.Sort(result.Loops)
	return result, nil
}

// detached returns those of the picked loops whose project is gone, or lacks their work.
func (o *Ops) detached(ctx context.Context, pick func(*loop.Loop) bool) []*loop.Loop {
	return slices.DeleteFunc(o.Loops(pick), func(l *loop.Loop) bool { return o.machine.RequireWork(ctx, *l) == nil })
}

func (o *Ops) findDetached(ctx context.Context, ref Ref) (loop.Loop, error) {
	named := o.detached(ctx, func(l *loop.Loop) bool { return l.ID == ref.Name || l.Named(ref.Name) })
	if len(named) == 1 {
		return *named[0], nil
	}
	var ids []string
	for _, l := range named {
		ids = append(ids, fmt.Sprintf("%s (in %s)", l.ID, l.Project))
	}
	if len(ids) > 0 {
		return loop.Loop{}, fault.Invalid("name", "several projects had a loop called %s, so give its id", named[0].Slug).Among(ids...)
	}
	h, err := o.find(ref)
	if err != nil {
		return loop.Loop{}, err
	}
	return loop.Loop{}, fault.Refused("%s is in place: %s has its work", h.Loop().Slug, h.Loop().Project)
}

func (o *Ops) relocate(ctx context.Context, l loop.Loop, p project.Project, by Caller) error {
	h, err := o.find(Ref{Name: l.ID})
	if err != nil {
		return err
	}
	if len(o.Loops(func(other *loop.Loop) bool {
		return other.Project == p.Root && other.Slug == l.Slug && other.ID != l.ID
	})) > 0 {
		return fault.Refused("%s has another loop called %s; remove that one first", p.Root, l.Slug)
	}
	if err := o.restoreWork(ctx, l, p); err != nil {
		return err
	}
	if err := p.Relink(o.machine.Home.Checkout(l.ID)); err != nil {
		return err
	}
	_, err = o.engine.Apply(h, by, loop.Relocate{Project: p.Root})
	return err
}

// restoreWork fetches a loop's commits from their backup, unless the project has them.
func (o *Ops) restoreWork(ctx context.Context, l loop.Loop, p project.Project) error {
	if !o.machine.NeedsCommit(l) {
		return nil
	}
	if commit, err := p.Lookup(ctx, l.Commit); err != nil || commit != "" {
		return err
	}
	if backup := o.machine.Backup(l); home.Exists(backup) {
		if err := p.Restore(ctx, backup, l.Refs()); err != nil {
			return err
		}
	}
	if commit, err := p.Lookup(ctx, l.Commit); err != nil || commit != "" {
		return err
	}
	return fault.Refused("%s lacks the commit %.10s of %s, and Rondo has no copy of it; fetch it, or take the files from %s",
		p.Root, l.Commit, l.Slug, o.machine.Workspaces.Folder(l.ID))
}

// checkWork refuses to set a goal loop going in a new clone, where its steps could only fail.
func (o *Ops) checkWork(l loop.Loop, event loop.Event) error {
	switch event.(type) {
	case loop.Approve, loop.Resume, loop.SendBack, loop.Start:
		if l.Goal != nil && home.Exists(l.Project) {
			return o.machine.RequireWork(o.ctx, l)
		}
	}
	return nil
}

// removeWorkspaces removes a deleted loop's workspaces and backup, unless they may be the last copy of its work.
func (o *Ops) removeWorkspaces(l loop.Loop) error {
	backup := o.machine.Backup(l)
	dir := filepath.Dir(backup)
	if !home.Exists(dir) || !o.machine.NeedsCommit(l) || o.machine.RequireWork(context.WithoutCancel(o.ctx), l) == nil {
		return o.machine.Workspaces.Remove(l.ID)
	}
	holds := "files"
	if home.Exists(backup) {
		holds = "commits, which git fetch can read from " + filepath.Base(backup)
	}
	return fault.Refused("%s, which may have the last copy of the loop's %s; delete it when you have what you need", dir, holds)
}
