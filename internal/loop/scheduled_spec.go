package loop

import (
	"cmp"
	"time"

	"github.com/rondo/rondo/internal/calendar"
)

// Timed reads the spec's schedule, and returns the spec with the schedule and
// its zone as they are stored. With no time given it reads one that was stored.
func (s Spec) Timed(now time.Time) (Spec, calendar.Schedule, error) {
	var schedule calendar.Schedule
	zone, err := calendar.Zone(s.TZ)
	if err != nil {
		return s, schedule, Invalid("tz", "%v", err)
	}
	if now.IsZero() {
		schedule, err = calendar.Restore(s.Schedule, zone)
	} else {
		schedule, err = calendar.Parse(s.Schedule, zone, now)
	}
	if err != nil {
		return s, schedule, Invalid("schedule", "%v", err)
	}
	s.Schedule, s.TZ = schedule.String(), zone.String()
	return s, schedule, nil
}

func (s Spec) validateScheduled() error {
	switch {
	case s.RunTime <= 0:
		return Invalid("run-time", "must be above zero")
	case !s.Guards():
		return cmp.Or(needText("instructions", s.Text, MaxText), tooLong("if", s.If, MaxCommand))
	case s.Permission == ReadOnly:
		return Invalid("permission", "a read-only agent cannot repair anything").Among(string(Edits), string(Full))
	case s.Destination != "":
		return Invalid("destination", "a guard has no such setting; leave it out")
	}
	return cmp.Or(tooLong("instructions", s.Text, MaxText), tooLong("if", s.If, MaxCommand))
}
