// Package calendar reads schedules as people type them, puts them into words
// and says when they are next due. It is given the time and never reads a
// clock, and it knows nothing of loops.
package calendar

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	minInterval = 5 * time.Minute
	maxLength   = 500
	day         = 24 * time.Hour
	examples    = `try "daily 9:00", "weekdays 9am", "mon,thu 17:30", "monthly 15 9:00", "every 15m", "in 30m", "manual" or five-field cron`
)

// Schedule says when something is due. The zero value is never due.
type Schedule struct {
	text, words string
	zone        *time.Location
	chosen      string

	// At most one of these is set; a manual schedule has none.
	once    time.Time
	every   time.Duration
	pattern *pattern
}

// Parse reads a schedule that a person or an agent has just given. It refuses
// one that will never be due, but for "manual".
func Parse(text string, zone *time.Location, now time.Time) (Schedule, error) {
	s, err := parse(text, zone, now)
	if err == nil && s.Once() && !s.once.After(now) {
		return Schedule{}, fmt.Errorf("%s has already passed", s.once.Format(momentLayout))
	}
	return s, err
}

// Restore reads back a schedule's String, also when its one time has passed.
func Restore(text string, zone *time.Location) (Schedule, error) {
	return parse(text, zone, time.Time{})
}

func parse(text string, zone *time.Location, now time.Time) (Schedule, error) {
	if len(text) > maxLength {
		return Schedule{}, fmt.Errorf("a schedule has at most %d characters", maxLength)
	}
	var s Schedule
	var err error
	switch fields := strings.Fields(strings.ToLower(text)); {
	case len(fields) == 0:
		err = errors.New("no schedule was given; " + examples)
	case isRule(fields):
		s, err = parseRule(text, zone)
	case isCron(fields):
		s, err = parseCron(fields)
	default:
		s, err = parsePhrase(fields, now.In(zone))
	}
	if err != nil {
		return Schedule{}, err
	}
	s.zone = zone
	return s, nil
}

// String returns the text to store. Restore gives the same schedule for it on
// any later day: "in 30m" has become a fixed time.
func (s Schedule) String() string { return s.text }

// Words describes the schedule, without its zone: "every weekday at 09:00".
func (s Schedule) Words() string { return s.words }

// Chosen names the day or the time that the text left open and that was chosen for it: "Monday at 09:00". It is empty if none was.
func (s Schedule) Chosen() string { return s.chosen }

// Manual reports whether the schedule is never due by itself.
func (s Schedule) Manual() bool { return !s.Once() && s.every == 0 && s.pattern == nil }

// Once reports whether the schedule is due a single time.
func (s Schedule) Once() bool { return !s.once.IsZero() }

// Next returns the first due time that is later than after, in the schedule's
// zone, or false if there is none.
func (s Schedule) Next(after time.Time) (time.Time, bool) {
	switch {
	case s.pattern != nil:
		return s.pattern.next(after.In(s.zone))
	case s.every > 0:
		// Counting from a fixed midnight, no restart or edit shifts the rhythm.
		step, origin := int64(s.every/time.Second), firstInstant(epoch, s.zone).Unix()
		past := ((after.Unix()-origin)%step + step) % step
		return time.Unix(after.Unix()-past+step, 0).In(s.zone), true
	case s.Once() && s.once.After(after):
		return s.once, true
	default:
		return time.Time{}, false
	}
}

// Upcoming returns the next n due times, or as many as there are.
func (s Schedule) Upcoming(after time.Time, n int) []time.Time {
	times := []time.Time{}
	for next, ok := s.Next(after); ok && len(times) < n; next, ok = s.Next(next) {
		times = append(times, next)
	}
	return times
}

func tooOften(gap time.Duration) error {
	return fmt.Errorf("nothing may repeat more often than every 5 minutes, and this has times %s apart", lengthWords(gap))
}
