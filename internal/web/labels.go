package web

import (
	"errors"
	"fmt"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

var kindNames = map[spec.Kind]string{spec.KindGoal: "Goal loop", spec.KindPipeline: "Pipeline", spec.KindScheduled: "Scheduled loop"}

// stateLabel is a loop's state in words, and for a running one what it is doing.
func stateLabel(v loop.View) string {
	switch {
	case v.Pausing:
		return "Halting after this step"
	case lacksWorker(v), v.Waits():
		return view.Standing(v)
	case v.Step != nil && (v.State == loop.Running || v.Kind == spec.KindScheduled):
		return v.Step.Kind.Doing()
	case v.Alert != nil:
		return view.AlertTitle(*v.Alert)
	case v.State == loop.Active && !v.NextRun.IsZero():
		return "Next run " + relative(v.NextRun)
	case v.State == loop.Active:
		return "Runs " + view.Upcoming(v)
	}
	return view.Standing(v)
}

// runLabel is a run's state in words.
func runLabel(v loop.View, r loop.Run) string {
	if r.Status == loop.RunRunning && lacksWorker(v) {
		return "waiting for a worker"
	}
	if r.Status == loop.RunCompleted && r.Red.Round != "" {
		return either(r.Outcome == loop.OutcomeNothing, "still red", "red")
	}
	return r.Standing()
}

// relative says how far off a time is, in its largest unit.
func relative(t time.Time) string {
	d, format := time.Since(t), "%d%s ago"
	if d < 0 {
		d, format = time.Minute-d, "in %d%s"
	}
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf(format, d/time.Minute, "m")
	case d < 48*time.Hour:
		return fmt.Sprintf(format, d/time.Hour, "h")
	}
	return fmt.Sprintf(format, d/(24*time.Hour), "d")
}

// fieldOf names the field of a form that an error is about.
func fieldOf(err error) string {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal.Field
	}
	return ""
}

func checksLabel(v loop.View) string {
	pass := where(v.Checks, func(c loop.CheckView) bool { return c.Status == loop.Passed })
	if len(pass) == len(v.Checks) {
		return "Every check passes"
	}
	return fmt.Sprintf("%d of %d checks pass", len(pass), len(where(v.Checks, isAccepted)))
}

// summaryLine is the line under a loop's name in a list.
func summaryLine(v loop.View) string {
	var more string
	switch {
	case v.Alert != nil:
		return plain(v.Alert.Text)
	case v.Waits():
		more = v.ScheduleWords
	case v.State == loop.Active && v.Step == nil:
		return capital(v.ScheduleWords)
	case v.Question != "":
		more = v.Question
	case v.State == loop.Queued:
		more = view.WaitsFor(v.Hold)
	case v.State == loop.Running, v.State == loop.Review && len(v.Tasks) > 0:
		more = view.Position(v)
	case v.State == loop.Review:
		more = checksLabel(v)
	case v.State == loop.Halted && !v.Reason.AsksPerson(), pausedItself(v):
		more = v.Cause
	}
	return text.Facts(stateLabel(v), plain(more))
}
