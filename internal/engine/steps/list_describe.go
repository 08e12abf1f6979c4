package steps

import (
	"context"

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
