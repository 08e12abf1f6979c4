package prompt

import (
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

// mostOfPlan bounds the plan in a prompt, in characters.
const mostOfPlan = 100_000

// List is the task list that a turn works for.
type List struct {
	loop.Loop
	// Plan is its file, with the ticks so far, and Progress the notes of its finished tasks.
	Plan, Progress string
}

// listSection is a list as one turn is told of it. Task is nil for a turn of the list itself.
type listSection struct {
	List
	Task    *loop.Assignment
	Judging bool
}

func (list *List) section(l loop.Loop, judging bool) *listSection {
	if list == nil {
		return nil
	}
	s := &listSection{List: *list, Task: l.Goal.Task, Judging: judging}
	s.Plan = text.Clip(s.Plan, mostOfPlan)
	return s
}
