package steps

import (
	"bytes"
	"context"
	"slices"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/secret"
)

// keepTicks gives combined work the base's version of the list's file, with the list's ticks. So that file never conflicts.
func keepTicks(ctx context.Context, j Job, p project.Project, e *loop.Combined) error {
	if !j.IsList() {
		return nil
	}
	ticked, err := j.tickedFile(ctx, p, e.Originals)
	if err != nil {
		return err
	}
	file, err := ticked(j.Goal.List.Finished())
	if err != nil {
		return err
	}
	work, err := p.Amend(ctx, e.Commit, "chore: tick the finished tasks", file)
	e.Commit = work.ID
	e.Tree = work.Tree
	e.Conflicts = slices.DeleteFunc(e.Conflicts, func(path string) bool { return path == j.Spec.Tasks })
	return err
}

// landList lands a list's work as one commit for each task, and ticks a file that those commits do not.
func landList(ctx context.Context, j Job, p project.Project, request project.Landing) (event loop.Landed, err error) {
	s := series{Job: j, p: p}
	inCheckout, err := s.chooseTicks(ctx)
	if err != nil {
		return event, err
	}
	file, err := s.ticked(j.Goal.List.Finished())
	if err != nil {
		return event, err
	}
	s.final, err = p.Amend(ctx, j.Commit, "chore: tick the finished tasks", file)
	if err != nil {
		return event, err
	}
	request.Commit = s.final.ID
	// The person's own message is for one commit, and without squashing the tasks' commits are kept as they are.
	if approval := j.Goal.Approval; approval.Message == "" && !approval.NoSquash {
		if err := s.split(ctx); err != nil {
			return event, err
		}
		request.Series = s.pieces
	}
	event.Landing, err = p.Land(ctx, request)
	if err != nil {
		return event, err
	}
	event.TaskCommits, err = s.landedCommits(ctx, event.Landing.Commit)
	if err != nil {
		return event, err
	}
	if inCheckout {
		if err := tickCheckout(ctx, j, j.checkout(ctx, p)); err != nil {
			event.Unticked = err.Error()
		}
	}
	event.Reworded = rewordedTasks(ctx, j, p)
	for _, child := range j.Children {
		if err := j.closeTaskLoop(ctx, p, child.ID); err != nil {
			return event, err
		}
	}
	return event, nil
}

// chooseTicks decides what the commits hold of the list's file, and reports whether the person's own copy is to be ticked in place.
func (s *series) chooseTicks(ctx context.Context) (inCheckout bool, err error) {
	g, path, checkout := s.Goal, s.Spec.Tasks, s.checkout(ctx, s.p)
	s.ticked, err = s.tickedFile(ctx, s.p, g.Seal.Originals)
	if err != nil {
		return false, err
	}
	theirs, exists, err := checkout.ReadFile(path, readLimit)
	if err != nil || !exists {
		return false, err
	}
	entry, original, err := s.p.FileAt(ctx, g.Seal.Originals, path, readLimit)
	if err != nil || !entry.Regular() {
		return true, err
	}
	changed, err := checkout.Uncommitted(ctx, path)
	if err != nil || len(changed) == 0 || g.Origin.Dirty != "" && bytes.Equal(theirs, original) {
		return false, err
	}
	if g.Approval.Way == loop.ByMerge {
		// A merge that changed the file would have to overwrite their edits.
		entry, _, err = s.p.FileAt(ctx, g.Origin.Base, path, 0)
		s.ticked = func([]string) (git.Entry, error) { return entry, nil }
	}
	return true, err
}

func tickCheckout(ctx context.Context, j Job, checkout project.Project) error {
	read, err := j.planOf(ctx, j.ID)
	if err != nil {
		return err
	}
	content, _, err := checkout.ReadFile(j.Spec.Tasks, readLimit)
	if err != nil {
		return err
	}
	tick, err := read.ticker(j.Spec.Tasks, content)
	if err != nil {
		return err
	}
	ticked, err := tick(j.Goal.List.Finished())
	if err != nil || bytes.Equal(ticked, content) {
		return err
	}
	return checkout.ReplaceFile(j.Spec.Tasks, ticked)
}

// rewordedTasks returns the finished tasks that were left open, since the person has changed their text. The work has landed by
// now, so a file that cannot be read is no failure.
func rewordedTasks(ctx context.Context, j Job, p project.Project) (ids []string) {
	read, _ := j.planOf(ctx, j.ID)
	now, _ := ReadTaskFile(ctx, j.checkout(ctx, p), j.Goal.Seal.Originals, j.Spec.Tasks)
	finished := j.Goal.List.Finished()
	for _, t := range now.WithIDsOf(read.Tasks).Tasks {
		if !t.Done && slices.Contains(finished, t.ID) && !read.asksTheSame(t) {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

// landedCommits maps each task that had work to the commit that landed it.
func (s *series) landedCommits(ctx context.Context, tip string) (map[string]string, error) {
	landed, err := s.p.FirstParents(ctx, s.Goal.Origin.Base, tip)
	commits := map[string]string{}
	for _, c := range s.Goal.List.Commits {
		if s.Goal.Approval.NoSquash {
			commits[c.Task] = c.Commit
		} else if s.pieces == nil {
			commits[c.Task] = tip
		}
	}
	for i, task := range s.tasks[:min(len(s.tasks), len(landed))] {
		commits[task] = landed[i]
	}
	return commits, err
}

// message is that of a piece, as it lands.
func (s *series) message(ctx context.Context, work project.Work) (string, error) {
	work.Unverified = workOf(s.Loop).Unverified
	message, err := s.p.CommitMessage(ctx, work)
	return secret.New(s.p.Env).Mask(message), err
}
