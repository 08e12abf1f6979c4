package tasklist

import (
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
)

// sortByDependencies keeps the file's order, but moves up a task that an earlier one says it depends on.
// A dependency on a task that is left is dropped, since it would never be met.
func sortByDependencies(name string, entries []entry, left []Task) ([]entry, error) {
	s := sorter{name: name, entries: map[string]entry{}, placed: map[string]bool{}, left: map[string]bool{}}
	for _, t := range left {
		s.left[t.ID] = true
	}
	for _, e := range entries {
		s.entries[e.ID] = e
	}
	for _, e := range entries {
		if err := s.place(e, nil); err != nil {
			return nil, err
		}
	}
	return s.sorted, nil
}

type sorter struct {
	name         string
	entries      map[string]entry
	placed, left map[string]bool
	sorted       []entry
}

// place adds an entry after its dependencies. The trail holds the entries that wait for it.
func (s *sorter) place(e entry, trail []string) error {
	if s.placed[e.ID] {
		return nil
	}
	if i := slices.Index(trail, e.ID); i >= 0 {
		cycle := strings.Join(slices.Concat(trail[i+1:], []string{e.ID}), ", which depends on ")
		return fault.Invalid(field, "%s, line %d: %s depends on %s; remove one of these dependencies", s.name, e.Line, e.ID, cycle)
	}
	e.After = slices.DeleteFunc(e.After, func(id string) bool { return s.left[id] })
	trail = append(trail, e.ID)
	for _, id := range e.After {
		needed, ok := s.entries[id]
		if !ok {
			return fault.Invalid(field, "%s, line %d: %s depends on %q, which is not in the list; correct or remove the dependency",
				s.name, e.Line, e.ID, id)
		}
		if err := s.place(needed, trail); err != nil {
			return err
		}
	}
	s.placed[e.ID] = true
	s.sorted = append(s.sorted, e)
	return nil
}

// addImpliedOrder makes each task depend on the task before it, or on the whole batch before its own.
func addImpliedOrder(entries []entry) {
	var previous, current []string
	for i := range entries {
		e := &entries[i]
		if i == 0 || e.batch == 0 || e.batch != entries[i-1].batch {
			previous, current = current, nil
		}
		e.After = append(e.After, previous...)
		current = append(current, e.ID)
	}
}

// tasksOf returns the entries' tasks, each with its dependencies once and in the list's order.
func tasksOf(entries []entry) []Task {
	tasks := make([]Task, len(entries))
	index := make(map[string]int, len(entries))
	for i, e := range entries {
		index[e.ID] = i
		slices.SortFunc(e.After, func(a, b string) int { return index[a] - index[b] })
		e.After = slices.Compact(e.After)
		tasks[i] = e.Task
	}
	return tasks
}
