package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	hourlyForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:hourly|(?:every|each|once an) hour)(?: on the hour| (?:at )?(?:minute |:)?([0-5]?\d)(?: past)?)?$`)
	})
	intervalForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:every|each) (?:\d[\d.]*(?: ?[a-z]|$)|half |one |minute|second$)|\d+ ?[smhd]$)`)
	})
	// everyNth is "every 2nd day", with perhaps a time of day. It does not match "every 2nd day of the month".
	everyNth = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:every|each) (?:(\d+)(?:st|nd|rd|th)|(other|second|third)) (minute|hour|day)(?:,? (?:at )?([\dnm].*))?$`)
	})
	// everyFewWeeks and everyFewMonths may end in a time of day.
	everyFewWeeks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:bi|(tri))-?weekly|fortnightly|every other week)(?: (.+))?$`)
	})
	everyFewMonths = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:every|each) ([12346]) ?(?:mo|months?)$`) })
	notAnInterval  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w+ [\d.]+ ?(?:st|nd|rd|th|am|pm)\b`) })
)

// parsePhrase reads every form but cron. now is in the schedule's zone.
func parsePhrase(fields []string, now time.Time) (Schedule, error) {
	text := strings.Join(fields, " ")
	if i := slices.IndexFunc(fields, namesZone); i >= 0 {
		return Schedule{}, zoneApart(fields[i])
	}
	if m := hourlyForm().FindStringSubmatch(text); m != nil {
		return hourly(cmp.Or(m[1], "0"))
	}
	if m := everyNth().FindStringSubmatch(text); m != nil && m[1] != "1" {
		count := cmp.Or(m[1], map[string]string{"other": "2", "second": "2", "third": "3"}[m[2]])
		words := []string{count, m[3]}
		if m[4] != "" {
			words = append(words, strings.Fields("at "+m[4])...)
		}
		return parseInterval(words)
	}
	if m := everyFewWeeks().FindStringSubmatch(text); m != nil {
		s, err := parseStride(map[string]int64{"": 14, "tri": 21}[m[1]], strings.Fields(cmp.Or(m[2], usualClock)))
		if m[2] == "" {
			s.chosen = "Monday at " + usualClock
		}
		return s, err
	}
	if m := everyFewMonths().FindStringSubmatch(text); m != nil {
		s, err := parseCron([]string{"0", strconv.Itoa(usualTime / 60), "1", "*/" + m[1], "*"})
		s.chosen = "the 1st at " + usualClock
		return s, err
	}
	if s, ok, err := parseLimitedInterval(text); ok {
		return s, err
	}
	if t, ok := timestamp(fields, now.Location()); ok {
		return onceAt(t)
	}
	switch {
	case text == "manual" || text == "manually":
		return Schedule{text: "manual", words: "only when started by hand"}, nil
	case fields[0] == "in":
		wait, err := parseLength(fields[1:])
		if err != nil {
			return Schedule{}, err
		}
		return onceAt(now.Add(wait))
	case intervalForm().MatchString(text) && !notAnInterval().MatchString(text):
		if fields[0] != "every" && fields[0] != "each" {
			return Schedule{}, fmt.Errorf(`%q is ambiguous: write "every %[2]s" to repeat, or "in %[2]s" for once`, text, text)
		}
		return parseInterval(fields[1:])
	}
	ph, err := readPhrase(fields)
	if err != nil {
		return Schedule{}, err
	}
	timeless := len(ph.times) == 0 && ph.window == nil
	chosen, err := ph.choose()
	if err != nil {
		return Schedule{}, err
	}
	var s Schedule
	saysOnce := fields[0] == "at" || slices.Contains(fields, "once")
	switch oneWeekday := len(ph.weekdays.members()) == 1; {
	case !ph.nth.empty() && (ph.period != "monthly" || ph.hasDate()):
		return Schedule{}, fmt.Errorf(`%q is ambiguous: write it like "first monday of the month", or like "every 2 weeks"`, text)
	case ph.hasDate():
		s, err = ph.once(now)
	case !ph.repeats && oneWeekday && saysOnce:
		return Schedule{}, fmt.Errorf(`%q is ambiguous: say "every" to repeat each week, or give a date for once`, text)
	case timeless && ph.period == "" && ph.weekdays == 0 && ph.dates == 0:
		return Schedule{}, fmt.Errorf("%q names no day and no time; %s", text, examples)
	case ph.period != "" || ph.weekdays != 0 || ph.dates != 0 || ph.repeats || ph.around && !saysOnce:
		s, err = ph.recurring()
	case saysOnce:
		s, err = ph.once(now)
	default:
		return Schedule{}, fmt.Errorf(`%q is ambiguous: write "daily %[2]s" to repeat, or "at %[2]s" for once`, text, text)
	}
	s.chosen = strings.Join(chosen, " at ")
	return s, err
}

func hourly(minute string) (Schedule, error) {
	s, err := parseCron([]string{minute, "*", "*", "*", "*"})
	s.text = "hourly"
	if n, _ := strconv.Atoi(minute); n != 0 {
		s.text += fmt.Sprintf(" :%02d", n)
	}
	return s, err
}

func (ph *phrase) recurring() (Schedule, error) {
	p, days := everyDay(ph.times), "daily"
	switch {
	case ph.weekdays != 0 && (ph.dates != 0 || ph.period == "monthly"), ph.dates != 0 && !ph.nth.empty():
		return Schedule{}, errors.New("give days of the week or days of the month, not both")
	case ph.weekdays != 0 && ph.period == "daily" && ph.weekdays != workweek && ph.weekdays != weekend:
		return Schedule{}, errors.New("this is both daily and weekly; keep one")
	case ph.dates != 0 && ph.period == "daily":
		return Schedule{}, errors.New(`this is both daily and monthly; write it like "daily 9:00" or "monthly 15 9:00"`)
	case !ph.nth.empty():
		p.weekdays, p.nth, days = 0, ph.nth, "monthly "+ph.nth.text()
	case ph.weekdays != 0:
		p.weekdays, days = ph.weekdays, weekdaysText(ph.weekdays)
	case ph.dates != 0 && ph.period != "weekly" && ph.repeats:
		p.dates, p.clamp = ph.dates, true
		days = "monthly " + strings.Join(each(ph.dates.members(), strconv.Itoa), ",")
	case ph.period == "weekly":
		return Schedule{}, errors.New(`this names no day of the week; write it like "weekly mon 9:00"`)
	case ph.period == "monthly" || ph.dates != 0:
		return Schedule{}, errors.New(`a monthly schedule is written like "monthly 15 9:00", with its day`)
	}
	return Schedule{text: days + " " + strings.Join(clockTexts(p.times), ","), words: p.words(), pattern: p}, p.check()
}

// once returns the one time that the phrase names: the soonest, where it leaves
// out the day or the year.
func (ph *phrase) once(now time.Time) (Schedule, error) {
	dates := ph.dates.members()
	switch {
	case ph.repeats:
		return Schedule{}, errors.New(`a date is for a single time; to repeat each year use cron, like "0 9 15 3 *"`)
	case len(ph.times) > 1 || ph.weekdays != 0 || (ph.month != 0) != (len(dates) == 1) || len(dates) > 1:
		return Schedule{}, errTwoDays
	}
	p := everyDay(ph.times)
	clock, today := time.Duration(ph.times[0])*time.Minute, readingAt(now).Truncate(day)
	switch {
	case ph.relative == "today":
		return onceAt(firstInstant(today.Add(clock), now.Location()))
	case ph.relative == "tomorrow":
		return onceAt(firstInstant(today.Add(day+clock), now.Location()))
	case ph.year != 0:
		if date := time.Date(ph.year, ph.month, dates[0], 0, 0, 0, 0, time.UTC); date.Month() == ph.month {
			return onceAt(firstInstant(date.Add(clock), now.Location()))
		}
	default:
		if ph.month != 0 {
			p.months, p.dates = 1<<ph.month, ph.dates
		}
		if t, ok := p.next(now); ok {
			return onceAt(t)
		}
	}
	return Schedule{}, fmt.Errorf("%s has no day %d", ph.month, dates[0])
}

// timestamp reads "at 2030-03-15T09:00", with or without seconds and an offset.
func timestamp(fields []string, zone *time.Location) (time.Time, bool) {
	if fields[0] == "at" {
		fields = fields[1:]
	}
	text := strings.ToUpper(strings.Join(fields, "T"))
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.Parse(layout+"Z07:00", text); err == nil {
			return t.In(zone), true
		}
		if r, err := time.Parse(layout, text); err == nil {
			return firstInstant(r, zone), true
		}
	}
	return time.Time{}, false
}

const momentLayout = "Mon 2 Jan 2006 at 15:04"

func onceAt(t time.Time) (Schedule, error) {
	t = t.Round(time.Second)
	if t.Year() < 2000 || t.Year() > 9999 {
		return Schedule{}, fmt.Errorf("the year %d is out of range", t.Year())
	}
	return Schedule{text: "at " + t.Format(time.RFC3339), words: "once, on " + t.Format(momentLayout), once: t}, nil
}
