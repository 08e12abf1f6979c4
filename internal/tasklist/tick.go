package tasklist

import (
	"slices"

	"github.com/rondo/rondo/internal/fault"
)

// marks holds the edits that show a task as done or open. There are none for a state that the file shows already.
type marks struct {
	tick, untick []edit
	// group is shared by the tasks under one item, whose box is ticked with the last of them.
	group *marks
}

// Tick returns the bytes that were parsed, with these tasks marked as done and nothing else changed.
func (l List) Tick(ids ...string) ([]byte, error) {
	chosen, err := l.choose(ids)
	if err != nil {
		return nil, err
	}
	unfinished := map[*marks]bool{}
	for _, t := range l.Tasks {
		if !t.Done && !slices.Contains(ids, t.ID) {
			for g := t.marks.group; g != nil; g = g.group {
				unfinished[g] = true
			}
		}
	}
	var edits []edit
	for _, t := range chosen {
		for m := &t.marks; m != nil && !unfinished[m]; m = m.group {
			edits = append(edits, m.tick...)
		}
	}
	return l.file.apply(edits), nil
}

// Untick returns the bytes that were parsed, with these tasks marked as open and nothing else changed.
func (l List) Untick(ids ...string) ([]byte, error) {
	chosen, err := l.choose(ids)
	if err != nil {
		return nil, err
	}
	var edits []edit
	for _, t := range chosen {
		for m := &t.marks; m != nil; m = m.group {
			edits = append(edits, m.untick...)
		}
	}
	return l.file.apply(edits), nil
}

func (l List) choose(ids []string) ([]Task, error) {
	var chosen []Task
	for _, id := range ids {
		i := slices.IndexFunc(l.Tasks, func(t Task) bool { return t.ID == id })
		if i < 0 {
			return nil, fault.NotFound("the list has no task %s", id)
		}
		chosen = append(chosen, l.Tasks[i])
	}
	return chosen, nil
}
