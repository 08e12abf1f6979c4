package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// TaskCount says how far a task list has come, as "7/12 tasks".
func TaskCount(v loop.View) string {
	done, total := v.TasksDone()
	return fmt.Sprintf("%d/%s", done, text.Count(total, "task"))
}

// Progress says how much work a loop has done: its tasks if it has a list, or else its iterations.
func Progress(v loop.View) string {
	if len(v.Tasks) > 0 {
		return TaskCount(v)
	}
	return text.Count(v.Iteration, "iteration")
}

// TickedBefore reports whether a task was done without Rondo.
func TickedBefore(t loop.TaskView) bool {
	return t.State == loop.TaskDone && t.Loop == "" && t.Commit == ""
}

// TaskStanding gives a task's state in a few words.
func TaskStanding(t loop.TaskView) string {
	switch {
	case t.Skipped:
		return "Skipped"
	case TickedBefore(t):
		return "Ticked before"
	case t.State == loop.TaskDone && t.Commit == "":
		return "Met already"
	case t.Reason != "":
		return standings[t.Reason]
	case t.Step != nil:
		return t.Step.Kind.Doing()
	case t.State == loop.TaskRunning && !t.EndedAt.IsZero():
		return "Ready to commit"
	}
	return strings.ToUpper(string(t.State[:1])) + string(t.State[1:])
}

// TaskTime says how long a task has taken, or nothing if it has not started.
func TaskTime(t loop.TaskView, now time.Time) string {
	switch {
	case t.StartedAt.IsZero():
		return ""
	case t.EndedAt.IsZero():
		return text.Roughly(now.Sub(t.StartedAt))
	}
	return text.Roughly(t.EndedAt.Sub(t.StartedAt))
}

// TaskCost says what a task has cost, with its iterations if it needed several.
func TaskCost(t loop.TaskView) string {
	return text.Facts(when(t.Iteration > 1, text.Count(t.Iteration, "iteration")), spec.Usage{Tokens: t.Tokens, CostUSD: t.CostUSD}.Words())
}

// taskLines lists, in Markdown, the tasks that were open when the loop started.
func taskLines(v loop.View) (lines []string) {
	for _, t := range v.Tasks {
		if !TickedBefore(t) {
			lines = append(lines, fmt.Sprintf("- Task %s, %s: %s", t.ID, strings.ToLower(TaskStanding(t)), text.Title(t.Title, 120)))
		}
	}
	return lines
}
