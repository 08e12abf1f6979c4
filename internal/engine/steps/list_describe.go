package steps

import (
	"context"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/step"
)

// describeList gives a turn what it has of its list, and returns what its prompt says of that. It is nil outside a list.
func describeList(ctx context.Context, j Job, s *step.Step) (*prompt.List, error) {
	list, inList := j.list()
	if !inList {
		return nil, nil
	}
	read, err := j.planOf(ctx, list.ID)
	if err != nil {
		return nil, err
	}
	told := &prompt.List{Loop: list, Plan: read.Text}
	if tick, err := read.ticker(list.Spec.Tasks, []byte(read.Text)); err == nil {
		ticked, err := tick(list.Goal.List.Finished())
		if err != nil {
			return nil, err
		}
		told.Plan = string(ticked)
	}
	if !j.IsTask() {
		return told, nil
	}
	s.Vars = append(s.Vars, "RONDO_TASK="+j.Goal.Task.Title)
	s.Turn.Words = append(s.Turn.Words, wordsOf(list)...)
	told.Progress, err = j.Machine.Store.Document(ctx, list.ID, NotesDocument)
	return told, err
}

// useOriginalsOf gives a round the tests from before one of a list's commits, with what the base has done to them since.
func useOriginalsOf(ctx context.Context, j Job, c loop.TaskCommit, s *step.Step) error {
	p, err := j.project(ctx)
	if err != nil {
		return err
	}
	origin := j.Goal.Origin
	originals, err := p.Combine(ctx, project.Combination{
		Commit: c.From, OldBase: c.Base, Base: origin.Base, Dirty: origin.Dirty, BaseWins: true,
	})
	s.Seal.Originals = originals.Commit
	return err
}
