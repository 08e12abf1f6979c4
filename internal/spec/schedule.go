package spec

import (
	"cmp"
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
		return s, schedule, fault.Invalid("tz", "%v", err)
	}
	if now.IsZero() {
		schedule, err = calendar.Restore(s.Schedule, zone)
	} else {
		schedule, err = calendar.Parse(s.Schedule, zone, now)
	}
	if err != nil {
		return s, schedule, fault.Invalid("schedule", "%v", err)
	}
	s.Schedule, s.TZ = schedule.String(), zone.String()
	return s, schedule, nil
}

func (s Spec) validateScheduled() error {
	switch {
	case s.RunTime <= 0:
		return fault.Invalid("run-time", "must be above zero")
	case !s.Guards():
		return cmp.Or(NeedText("instructions", s.Text, MaxText), CheckLength("if", s.If, MaxCommand))
	case s.Permission == ReadOnly:
		return fault.Invalid("permission", "a read-only agent cannot repair anything").Among(string(Edits), string(Full))
	case s.Destination != "":
		return fault.Invalid("destination", "a guard has no such setting; leave it out")
	}
	return cmp.Or(CheckLength("instructions", s.Text, MaxText), CheckLength("if", s.If, MaxCommand))
}

// Guards reports whether a scheduled loop keeps checks green, and so has no
// agent's turn of its own.
func (s Spec) Guards() bool { return s.Kind == KindScheduled && len(s.Check) > 0 }

// Recast returns the settings of a loop of another kind with the same agent,
// checks and seal: a goal loop's guard, or a guard's repair.
func (s Spec) Recast(kind Kind) Spec {
	t := Defaults(kind)
	t.Profile, t.Permission, t.From, t.Pool, t.Silence, t.MaxCost, t.MaxTokens = s.Profile, s.Permission, s.From, s.Pool, s.Silence, s.MaxCost, s.MaxTokens
	t.Setup, t.Copy, t.Writable, t.Allow = s.Setup, s.Copy, s.Writable, s.Allow
	t.Check, t.CheckTimeout, t.Hide, t.Lock, t.Unlock = s.Check, s.CheckTimeout, s.Hide, s.Lock, s.Unlock
	t.Folder, t.NoSetup = s.Folder, s.NoSetup
	return t
}
