package web

import (
	"net/url"
	"slices"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
)

func iconOfTask(t loop.TaskView) statusIcon {
	switch {
	case t.Skipped:
		return draft
	case t.State == loop.TaskDone:
		return passed
	case t.State == loop.TaskPending:
		return pending
	case t.State == loop.TaskRunning:
		return either(t.Reason == "" && t.EndedAt.IsZero(), working, queued)
	case t.Reason == loop.ReasonPaused:
		return resting
	}
	return either(t.Reason.AsksPerson(), asking, failed)
}

func isOpenTask(t loop.TaskView) bool { return t.State != loop.TaskDone && !t.Skipped }

func hasOpenTask(v loop.View) bool { return slices.ContainsFunc(v.Tasks, isOpenTask) }

// finishedTasks returns the tasks that the loop itself has done.
func finishedTasks(v loop.View) []loop.TaskView {
	return where(v.Tasks, func(t loop.TaskView) bool { return t.State == loop.TaskDone && (t.Loop != "" || t.Commit != "") })
}

func maySkip(v loop.View, t loop.TaskView) bool {
	return isOpenTask(t) && v.State != loop.Done && !unstarted(v)
}

func maySendBack(v loop.View, t loop.TaskView) bool {
	return (v.State == loop.Review || v.State == loop.Halted) && (t.Loop != "" || t.Commit != "" || t.Skipped)
}

func taskLink(v loop.View, action string, t loop.TaskView) string {
	return link(v, action) + "?task=" + url.QueryEscape(t.ID)
}

// taskAnchor is an element's id for a task, whose own can hold any text.
func taskAnchor(prefix string, t loop.TaskView) string { return prefix + "-" + url.QueryEscape(t.ID) }

func (r *request) onTask() api.OnTask { return api.OnTask{Target: r.target(), Task: r.text("task")} }
