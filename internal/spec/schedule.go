package spec

import (
	"time"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/fault"
)

// Timed reads the spec's schedule, and returns the spec with the schedule and
// its zone as they are stored. With no time given it reads one that was stored.
func (s Spec) Timed(now time.Time) (Spec, calendar.Schedule, error) {
	var schedule calendar.Schedule
	zone, err := calendar.Zone(s.TZ)
	if err != nil {
		return s, schedule, fault.In("tz", err)
	}
	if now.IsZero() {
		schedule, err = calendar.Restore(s.Schedule, zone)
	} else {
		schedule, err = calendar.Parse(s.Schedule, zone, now)
	}
	if err != nil {
		return s, schedule, fault.In("schedule", err)
	}
	s.Schedule, s.TZ = schedule.String(), zone.String()
	return s, schedule, nil
}

// Guards reports whether a scheduled loop keeps checks green, and so has no
// agent's turn of its own.
func (s Spec) Guards() bool { return s.Kind == KindScheduled && len(s.Check) > 0 }
