package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

var taskMarks = map[loop.TaskState]span{
	loop.TaskPending: dim.of("○"), loop.TaskRunning: cyan.of("●"), loop.TaskDone: green.of("✓"), loop.TaskHalted: red.of("✗"),
}

// taskRows lays out tasks in columns that fit a screen.
type taskRows struct {
	idWidth, titleWidth int
}

const (
	// roomForFacts is kept free beside the titles, for a task's state, time and cost.
	roomForFacts  = 42
	minTitleWidth = 24
	maxTitleWidth = 100
)

func newTaskRows(s *screen, tasks []loop.TaskView) (rows taskRows) {
	for _, t := range tasks {
		rows.idWidth = max(rows.idWidth, ansi.StringWidth(t.ID))
		rows.titleWidth = max(rows.titleWidth, ansi.StringWidth(t.Title))
	}
	room := maxTitleWidth
	if s.terminal {
		room = max(s.width()-rows.idWidth-roomForFacts, minTitleWidth)
	}
	rows.titleWidth = min(rows.titleWidth, room)
	return rows
}

func (r taskRows) head(t loop.TaskView) []span {
	mark := taskMarks[t.State]
	if t.Skipped {
		mark = dim.of("–")
	}
	return []span{plain.of("  "), mark, dim.f(" %s  ", text.Pad(t.ID, r.idWidth))}
}

func (r taskRows) row(t loop.TaskView) []span {
	title := text.Pad(text.Clip(t.Title, r.titleWidth), r.titleWidth+1)
	facts := text.Facts(strings.ToLower(view.TaskStanding(t)), view.TaskTime(t, time.Now()), view.TaskCost(t))
	return append(r.head(t), plain.of(title), dim.of(" "+facts))
}

func tasksToShow(v loop.View) []loop.TaskView {
	return slices.DeleteFunc(slices.Clone(v.Tasks), view.TickedBefore)
}

// announceTasks lists what a new loop found in its file.
func (a *app) announceTasks(v loop.View) {
	if v.TaskFile == "" {
		return
	}
	open := tasksToShow(v)
	heading := text.Count(len(open), "open task") + " in " + v.TaskFile
	if ticked := len(v.Tasks) - len(open); ticked > 0 {
		heading += ", and " + text.Count(ticked, "ticked one")
	}
	a.err.line(plain.of("  " + heading))
	rows := newTaskRows(a.err, open)
	for _, t := range open {
		a.err.line(append(rows.head(t), plain.of(t.Title))...)
	}
}

// tasks shows each task of a list, with its evidence or the cause of its halt.
func (a *app) tasks(v loop.View) {
	shown := tasksToShow(v)
	if len(shown) == 0 {
		return
	}
	a.out.line()
	if ticked := len(v.Tasks) - len(shown); ticked > 0 {
		a.out.line(plain.of("  "), taskMarks[loop.TaskDone], dim.f(" %s ticked before", text.Count(ticked, "task")))
	}
	rows := newTaskRows(a.out, shown)
	indent := strings.Repeat(" ", rows.idWidth+6)
	for _, t := range shown {
		a.out.line(rows.row(t)...)
		if v.State != loop.Running {
			for _, line := range t.Evidence {
				a.out.line(plain.of(indent), tones[line.Tone], dim.of(line.Text))
			}
		}
		if t.State == loop.TaskHalted && t.Reason != loop.ReasonPaused {
			a.out.styledProse(dim, indent, text.Sentence(t.Cause)+" See its work with `rondo logs "+t.Loop+"`.")
		}
	}
}

// runningTasks gives the lines of the live view for the tasks that are under way.
func (a *app) runningTasks(v loop.View) (lines [][]span) {
	const most = 8
	running := slices.DeleteFunc(slices.Clone(v.Tasks), func(t loop.TaskView) bool { return t.State != loop.TaskRunning })
	rows := newTaskRows(a.err, running)
	for _, t := range running[:min(len(running), most)] {
		lines = append(lines, rows.row(t))
	}
	if len(running) > most {
		lines = append(lines, []span{dim.f("  and %d more", len(running)-most)})
	}
	return lines
}
