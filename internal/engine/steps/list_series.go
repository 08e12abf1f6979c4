package steps

import (
	"context"
	"slices"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
)

// A series splits a list's checked work into one commit for each task, on top of the base as it is now.
type series struct {
	Job
	p      project.Project
	ticked func(ids []string) (git.Entry, error)
	// final holds the files that the last piece must have.
	final git.Commit

	commits map[string]git.Commit
	// work is the tree that the tasks so far lead to. Settled lists the files in which a task conflicted with the base.
	// Only the final version of those is known to be sound, so they have it from then on.
	work    string
	settled []string

	// pieces lands, and tasks holds the id of the task for each.
	pieces []project.Piece
	tasks  []string
}

func (s *series) split(ctx context.Context) error {
	left := slices.Clone(s.Goal.List.Commits)
	if len(left) > 0 && left[0].From == s.Goal.Start.Commit {
		left[0].From = s.Goal.Start.Base // Uncommitted changes and prepared tests land with the first task.
	}
	if err := s.readCommits(ctx, left); err != nil {
		return err
	}
	s.work = s.commits[s.Goal.Origin.Base].Tree
	for len(left) > 0 {
		c := left[0]
		err := s.apply(ctx, c)
		if err == nil {
			left, err = s.fold(ctx, c.Task, left[1:])
		}
		if err == nil {
			err = s.add(ctx, c, left)
		}
		if err != nil {
			return err
		}
	}
	return s.addRest(ctx)
}

func (s *series) readCommits(ctx context.Context, taken []loop.TaskCommit) error {
	ids := []string{s.Goal.Origin.Base}
	for _, c := range taken {
		ids = append(ids, c.From, c.Commit)
	}
	read, err := s.p.Repo().ReadCommits(ctx, ids...)
	s.commits = map[string]git.Commit{}
	for _, c := range read {
		s.commits[c.ID] = c
	}
	return err
}

// replay returns the work with one more commit. The list's own file is written anew for each piece, so it cannot conflict.
func (s *series) replay(ctx context.Context, c loop.TaskCommit) (tree string, conflicts []string, err error) {
	if s.work == s.commits[c.From].Tree {
		return s.commits[c.Commit].Tree, nil, nil
	}
	tree, conflicts, err = s.p.Replay(ctx, s.work, c.From, c.Commit)
	return tree, slices.DeleteFunc(conflicts, func(path string) bool { return path == s.Spec.Tasks }), err
}

func (s *series) apply(ctx context.Context, c loop.TaskCommit) error {
	tree, conflicts, err := s.replay(ctx, c)
	if err != nil {
		return err
	}
	s.work = tree
	s.settled = append(s.settled, conflicts...)
	edits, err := s.p.Differences(ctx, tree, s.final.Tree, s.settled...)
	if err == nil && len(edits) > 0 {
		s.work, err = s.p.Repo().EditTree(ctx, tree, edits)
	}
	return err
}

// fold adds the later work for a task that was sent back, and returns the commits that are left. Work that builds on the
// tasks in between keeps a commit of its own.
func (s *series) fold(ctx context.Context, task string, later []loop.TaskCommit) ([]loop.TaskCommit, error) {
	for {
		i := slices.IndexFunc(later, func(c loop.TaskCommit) bool { return c.Task == task })
		if i < 0 {
			return later, nil
		}
		tree, conflicts, err := s.replay(ctx, later[i])
		if err != nil || len(conflicts) > 0 {
			return later, err
		}
		s.work = tree
		later = slices.Delete(later, i, i+1)
	}
}

// add makes a piece of the work so far. A task that needed no work is ticked with the next one in the list, or with the last.
func (s *series) add(ctx context.Context, c loop.TaskCommit, later []loop.TaskCommit) error {
	ticks := s.Goal.List.Finished()
	if len(later) > 0 {
		waiting := map[string]bool{}
		for _, c := range later {
			waiting[c.Task] = true
		}
		passed := ticks[:slices.Index(ticks, c.Task)+1]
		ticks = slices.DeleteFunc(slices.Concat(passed, s.tasks), func(id string) bool { return waiting[id] })
	}
	file, err := s.ticked(ticks)
	if err != nil {
		return err
	}
	tree, err := s.p.Repo().EditTree(ctx, s.work, []git.Entry{file})
	if err != nil || tree == s.lastTree() {
		return err
	}
	message, err := s.message(ctx, project.Work{Message: s.commits[c.Commit].Message})
	s.pieces = append(s.pieces, project.Piece{Tree: tree, Message: message})
	s.tasks = append(s.tasks, c.Task)
	return err
}

func (s *series) lastTree() string {
	if len(s.pieces) == 0 {
		return s.commits[s.Goal.Origin.Base].Tree
	}
	return s.pieces[len(s.pieces)-1].Tree
}

// addRest makes a piece of what no task did: the list's own builds, the person's edits, or only ticks.
func (s *series) addRest(ctx context.Context) (err error) {
	if s.lastTree() == s.final.Tree {
		return nil
	}
	work := workOf(s.Loop)
	work.Goal = "Finish the tasks in " + s.Spec.Tasks
	work.Base, err = s.p.Repo().CommitTree(ctx, s.lastTree(), "chore: the tasks", s.Goal.Origin.Base)
	if err != nil {
		return err
	}
	work.Commit, err = s.p.Repo().CommitTree(ctx, s.final.Tree, "chore: the rest", work.Base)
	if err != nil {
		return err
	}
	message, err := s.message(ctx, work)
	s.pieces = append(s.pieces, project.Piece{Tree: s.final.Tree, Message: message})
	return err
}
