// Package tasklist reads the plans that people write for coding agents, and ticks their tasks. It does no I/O.
package tasklist

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/fault"
)

// The limits of one list.
const (
	MaxTasks = 500
	MaxSize  = 1 << 20 // bytes
)

// maxEntries also counts the tasks that are left.
const maxEntries = 4 * MaxTasks

// field is the setting that names the file, on which every error is reported.
const field = "tasks"

// Format is the convention that a list follows.
type Format string

// The formats.
const (
	Checklist Format = "checklist"
	SpecKit   Format = "spec-kit"
	Kiro      Format = "kiro"
	Ralphex   Format = "ralphex"
	FixPlan   Format = "fix-plan"
	PRD       Format = "prd"
)

// List is a plan as read from its file.
type List struct {
	Format Format `json:"format"`
	Title  string `json:"title,omitempty"`
	// Tasks is in working order: each comes after those that it depends on.
	Tasks []Task `json:"tasks"`
	// Left holds what the file marks as optional or given up, and boxes that its format does not count. None is worked on.
	Left []Task `json:"left,omitempty"`
	// Checks are the shell commands that the file says must pass.
	Checks []string `json:"checks,omitempty"`

	file file
}

// Task is one piece of work.
type Task struct {
	// ID is the file's own label, such as T012 or 2.1, or else the task's position.
	ID string `json:"id"`
	// Title is one line, without the label.
	Title string `json:"title"`
	// Text is all that the file says of the task, as Markdown.
	Text string `json:"text,omitempty"`
	// Section is the heading or parent item that the task stands under.
	Section  string   `json:"section,omitempty"`
	Criteria []string `json:"criteria,omitempty"`
	Done     bool     `json:"done,omitempty"`
	// After holds the IDs of the tasks that it depends on directly.
	After []string `json:"after,omitempty"`
	// Line is where the task starts in the file, counted from 1.
	Line int `json:"line,omitempty"`

	marks marks
}

// Parse reads a list. The name is used in errors, and as a hint of the format.
func Parse(name string, data []byte) (List, error) {
	if len(data) > MaxSize {
		return List{}, fault.Invalid(field, "%s is larger than %d MiB; split it into several lists", name, MaxSize>>20)
	}
	f := decode(data)
	if slices.Contains(f.text, 0) {
		return List{}, fault.Invalid(field, "%s is not a text file; save the list as Markdown or JSON", name)
	}
	read := readMarkdown
	if strings.EqualFold(path.Ext(name), ".json") || startsAsJSON(f.text) {
		read = readPRD
	}
	d, err := read(name, f)
	if err != nil {
		return List{}, err
	}
	return d.finish(name, f)
}

// A draft is what the reader of one format found, before the order is worked out.
type draft struct {
	format  Format
	title   string
	checks  []string
	entries []entry
	// unordered is set if only the stated dependencies count, and not the order of the entries.
	unordered bool
}

// An entry is a task whose ID is the file's label, if any, and whose After holds only the labels that the file states.
type entry struct {
	Task
	left bool
	// batch, unless it is 0, is shared by neighbours that can run together.
	batch int
	// rank is a story's priority. The lowest comes first.
	rank float64
}

func (d draft) finish(name string, f file) (List, error) {
	l := List{Format: d.format, Title: d.title, Checks: d.checks, file: f}
	d.assignIDs()
	var wanted []entry
	for _, e := range d.entries {
		if e.left {
			e.After = nil
			l.Left = append(l.Left, e.Task)
		} else {
			wanted = append(wanted, e)
		}
	}
	switch {
	case len(wanted) > MaxTasks, len(d.entries) > maxEntries:
		return List{}, fault.Invalid(field, "%s has %d tasks, and a list may have %d; split it into several lists",
			name, len(d.entries), MaxTasks)
	case len(wanted) == 0 && len(l.Left) > 0:
		return List{}, fault.Invalid(field, "%s has only tasks that are marked as optional; unmark those that you want done", name)
	case len(wanted) == 0 && d.format == PRD:
		return List{}, fault.Invalid(field, `%s has no tasks; list them under "userStories"`, name)
	case len(wanted) == 0:
		return List{}, fault.Invalid(field, `%s has no tasks; start each with "- [ ]", outside code blocks`, name)
	}
	sorted, err := sortByDependencies(name, wanted, l.Left)
	if err != nil {
		return List{}, err
	}
	if !d.unordered {
		addImpliedOrder(sorted)
	}
	l.Tasks = tasksOf(sorted)
	return l, nil
}

// assignIDs numbers the entries that have no label, and tells apart those that share one.
func (d draft) assignIDs() {
	ids := idSet{}
	var unnamed []int
	for i, e := range d.entries {
		if e.ID == "" || ids[e.ID] > 0 {
			unnamed = append(unnamed, i)
		} else {
			ids.claim(e.ID)
		}
	}
	for _, i := range unnamed {
		e := &d.entries[i]
		if e.ID == "" {
			e.ID = strconv.Itoa(i + 1)
		}
		e.ID = ids.claim(e.ID)
	}
}

// idSet counts how often each ID was asked for.
type idSet map[string]int

// claim returns the ID, with a suffix if it is taken.
func (s idSet) claim(id string) string {
	free := id
	for s[free] > 0 {
		s[id]++
		free = id + "-" + strconv.Itoa(s[id])
	}
	s[free]++
	return free
}

// Text returns the file that was parsed, in UTF-8.
func (l List) Text() string { return string(l.file.text) }
