package loop

import (
	"fmt"
	"slices"
	"strings"
)

// Commons holds one copy of the large values that many loops have alike, which
// are most of a loop's size in memory. The rules replace these, and never edit them.
type Commons struct {
	texts    map[string]string
	patterns map[string][]string
	results  map[string]map[int]bool
}

// Share makes a loop use the common copies. It changes no value.
func (c *Commons) Share(l *Loop) {
	l.Path, l.Project = common(&c.texts, l.Path, l.Path), common(&c.texts, l.Project, l.Project)
	g := l.Goal
	if g == nil {
		return
	}
	g.Seal.Locked = common(&c.patterns, strings.Join(g.Seal.Locked, "\n"), slices.Clip(g.Seal.Locked))
	for i, v := range g.Seen {
		if len(v.Passed) > 0 {
			g.Seen[i].Passed = common(&c.results, fmt.Sprint(v.Passed), v.Passed)
		}
	}
}

// common returns the first value that was given for a key.
func common[T any](known *map[string]T, key string, value T) T {
	if first, ok := (*known)[key]; ok {
		return first
	}
	if *known == nil {
		*known = map[string]T{}
	}
	(*known)[key] = value
	return value
}
