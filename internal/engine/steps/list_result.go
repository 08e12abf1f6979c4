package steps

import (
	"context"
	"slices"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal"
)

// undoListEdits takes what a build did to the list's file out of its result.
func undoListEdits(ctx context.Context, j Job, r *loop.Result) error {
	list, inList := j.list()
	if !inList || r.Commit == "" || r.Commit == j.Commit {
		return nil
	}
	// Until this is done the work must not count, though its step's ref keeps it.
	work, tree := r.Commit, r.Tree
	r.Commit = ""
	p, err := j.project(ctx)
	if err != nil {
		return err
	}
	edits, err := p.Differences(ctx, work, j.Commit, list.Spec.Tasks)
	if err != nil {
		return err
	}
	if len(edits) > 0 {
		restored, err := p.Amend(ctx, work, "chore: put the task list back", edits...)
		if err == nil {
			err = Pin(ctx, p, j.Loop, restored.ID)
		}
		if err != nil {
			return err
		}
		work, tree = restored.ID, restored.Tree
		r.Dropped = append(r.Dropped, "the edits to "+list.Spec.Tasks+", since only Rondo ticks a task")
	}
	r.Commit = work
	r.Tree = tree
	return nil
}

// editedTaskTests returns the locked files that a list's tasks wrote, and that its own builds have edited since. The first
// originals lack those tests, so without this a build could make one pass by removing it.
func editedTaskTests(ctx context.Context, j Job, p project.Project) ([]string, error) {
	taken := j.Goal.List.Commits
	if len(taken) == 0 || j.Goal.Iteration == 0 {
		return nil, nil
	}
	afterTasks := j.Goal.Seal
	afterTasks.Originals = taken[len(taken)-1].Commit
	restored, err := seal.Restore(ctx, p.Repo(), j.Commit, afterTasks, sealChecks(j.Loop))
	if err != nil {
		return nil, err
	}
	changes, err := p.Repo().Changes(ctx, j.Goal.Start.Commit, afterTasks.Originals)
	byTasks := git.Paths(git.NewSides(changes))
	return slices.DeleteFunc(restored.Touched, func(file string) bool { return file == j.Spec.Tasks || !slices.Contains(byTasks, file) }), err
}
