package cli

import (
	"time"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

// timetable gives a loop's schedule in words, with its next three times.
func (a *app) timetable(v loop.View) {
	if v.Manual {
		a.out.prose("  ", "It runs only when started by hand, with `rondo run "+v.Slug+"`.")
		return
	}
	times := ops.Times{Words: v.ScheduleWords, TZ: v.TZ}
	if _, schedule, err := (spec.Spec{Schedule: v.Schedule, TZ: v.TZ}).Timed(time.Time{}); err == nil && !v.NextRun.IsZero() {
		times.Times = schedule.Upcoming(v.NextRun.Add(-time.Nanosecond), 3)
	}
	a.times("  ", times)
	if v.State == loop.Paused {
		a.out.prose("  ", "It is paused, until you run `rondo resume "+v.Slug+"`.")
	}
}

func (a *app) times(indent string, t ops.Times) {
	a.out.line(plain.of(indent+t.Words), dim.f(" (%s)", t.TZ))
	if t.Chosen != "" {
		a.out.line(dim.of(indent + t.Chosen))
	}
	for _, at := range t.Times {
		a.out.line(plain.of(indent+"  "+calendar.Moment(at, t.TZ)), dim.of("  "+ahead(at)))
	}
}

func ahead(at time.Time) string {
	if time.Until(at) < 0 {
		return ""
	}
	return "in " + text.Roughly(time.Until(at))
}

func nextRun(v loop.View) string { return text.Facts(view.Upcoming(v), ahead(view.NextStart(v))) }
