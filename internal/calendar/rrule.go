package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
)

// rule is a recurrence rule of iCalendar (RFC 5545), as Codex writes for its automations.
type rule struct {
	// parts holds the values that have not been read yet, by name.
	parts map[string]string
	// start is DTSTART. Without one, days and weeks are counted from the epoch.
	start time.Time
	// monthly is set for FREQ=MONTHLY.
	monthly bool
	// err is the first thing that was found wrong.
	err error
}

func isRule(fields []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(field, "freq=") })
}

// parseRule takes its text as it was typed, since the name of a zone in it has capitals.
func parseRule(text string, zone *time.Location) (Schedule, error) {
	r := &rule{parts: map[string]string{}}
	lines := strings.Fields(text)
	for _, line := range lines {
		r.readLine(line, zone)
	}
	var s Schedule
	if r.err == nil {
		s = r.schedule(zone)
	}
	if r.err != nil {
		return Schedule{}, r.err
	}
	if s.pattern != nil {
		s.text, s.words = strings.Join(lines, " "), s.pattern.words()
		return s, s.pattern.check()
	}
	return s, nil
}

func (r *rule) fail(format string, args ...any) { r.err = cmp.Or(r.err, fmt.Errorf(format, args...)) }

func (r *rule) readLine(line string, zone *time.Location) {
	upper := strings.ToUpper(line)
	if strings.HasPrefix(upper, "DTSTART") {
		r.readStart(line, zone)
		return
	}
	for part := range strings.SplitSeq(strings.Trim(strings.TrimPrefix(upper, "RRULE:"), ";"), ";") {
		name, value, _ := strings.Cut(part, "=")
		if value == "" || r.parts[name] != "" {
			r.fail("%q in the rule has no value, or is given twice", name)
		}
		r.parts[name] = value
	}
}

func (r *rule) readStart(line string, zone *time.Location) {
	head, value, _ := strings.Cut(line, ":")
	value, isUTC := strings.CutSuffix(strings.ToUpper(value), "Z")
	_, name, named := strings.Cut(head, "TZID=")
	var err error
	switch {
	case isUTC:
		zone = time.UTC
	case named:
		zone, err = Zone(name)
	}
	start, badTime := time.Parse("20060102T150405", value)
	if err != nil || badTime != nil {
		r.fail("%q is not a start such as DTSTART:20300315T090000", line)
		return
	}
	r.start = firstInstant(start, zone)
}

// take returns a part's value, and marks it as read.
func (r *rule) take(name string) string {
	value := r.parts[name]
	delete(r.parts, name)
	return value
}

// numbers returns the values of a part, which has none if it is absent.
func (r *rule) numbers(name string, least, most int) (numbers []int) {
	for text := range strings.FieldsFuncSeq(r.take(name), func(c rune) bool { return c == ',' }) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most || n == 0 && least < 0 {
			r.fail("%s=%s is not understood; it takes whole numbers from %d to %d", name, text, least, most)
			return nil
		}
		numbers = append(numbers, n)
	}
	return numbers
}

func (r *rule) schedule(zone *time.Location) (s Schedule) {
	frequency := r.take("FREQ")
	r.monthly = frequency == "MONTHLY"
	interval := append(r.numbers("INTERVAL", 1, 10_000), 1)[0]
	r.numbers("BYSECOND", 0, 59) // Runs start on the minute.
	if first := r.take("WKST"); first != "" && first != "MO" && interval > 1 && frequency == "WEEKLY" {
		r.fail("weeks are counted from Monday, so leave out WKST")
	}
	if !r.start.IsZero() && maps.Equal(r.parts, map[string]string{"COUNT": "1"}) {
		s, err := onceAt(r.start.In(zone))
		r.err = cmp.Or(r.err, err)
		return s
	}
	if !r.start.IsZero() && r.start.Location().String() != zone.String() {
		r.err = cmp.Or[error](r.err, fault.Invalid("", "the rule's start is in another time zone; give %s",
			fault.Setting("tz", r.start.Location().String())))
	}
	switch frequency {
	case "MINUTELY":
		s = r.withinDays(interval, false)
	case "HOURLY":
		s = r.withinDays(interval*60, true)
	case "DAILY", "WEEKLY", "MONTHLY", "YEARLY":
		s = r.onDays(frequency, interval)
	default:
		r.fail("FREQ=%s is not one of MINUTELY, HOURLY, DAILY, WEEKLY, MONTHLY and YEARLY", frequency)
	}
	for _, name := range slices.Sorted(maps.Keys(r.parts)) {
		r.fail(`%s is not supported in a rule; leave it out, or for a single time write one like "at 2030-03-15 9:00"`, name)
	}
	return s
}

// withinDays reads a rule that repeats every so many minutes. In an hourly one, BYMINUTE gives the
// minutes of each hour that is due. In any other it picks among the times that are due.
func (r *rule) withinDays(step int, hourly bool) Schedule {
	hours, minutes := r.numbers("BYHOUR", 0, 23), r.numbers("BYMINUTE", 0, 59)
	p := r.days()
	if minutesInDay%step != 0 {
		onTheHour := len(minutes) == 0 || hourly && slices.Equal(minutes, []int{0})
		if !p.everyDay() || len(hours) > 0 || !onTheHour || !r.start.IsZero() {
			r.fail("an interval that does not divide a day cannot be kept to some days or times; leave those out, or use cron")
		}
		s, err := parseInterval([]string{strconv.Itoa(step) + "m"})
		r.err = cmp.Or(r.err, err)
		return s
	}
	if hourly && len(minutes) == 0 {
		minutes = []int{r.start.Minute()}
	}
	offset := r.start.Hour()*60 + r.start.Minute()
	for t := range minutesInDay {
		due := (t-offset)%step == 0
		if hourly {
			due = (t/60-offset/60)%(step/60) == 0
		}
		if due && (len(hours) == 0 || slices.Contains(hours, t/60)) && (len(minutes) == 0 || slices.Contains(minutes, t%60)) {
			p.times = append(p.times, t)
		}
	}
	if len(p.times) == 0 {
		r.fail("this is never due: the interval meets none of those times")
	}
	p.realTime = len(hours) == 0 && step < minutesInDay
	return Schedule{pattern: p}
}

// onDays reads a rule that repeats by the day or more rarely. What it leaves open is taken from its start, or else chosen.
func (r *rule) onDays(frequency string, interval int) Schedule {
	noDay := r.parts["BYDAY"] == "" && r.parts["BYMONTHDAY"] == ""
	model := epoch.Add(usualTime * time.Minute)
	if !r.start.IsZero() {
		model = readingAt(r.start)
	}
	var chosen []string
	p := r.days()
	switch {
	case noDay && frequency == "WEEKLY":
		p.weekdays = 1 << model.Weekday()
		chosen = append(chosen, model.Weekday().String())
	case noDay && frequency != "DAILY":
		p.dates = 1 << model.Day()
		chosen = append(chosen, "the "+ordinal(model.Day()))
	}
	if frequency == "YEARLY" && p.months == allMonths {
		if !noDay {
			r.fail("a yearly rule that names days needs BYMONTH")
		}
		p.months = 1 << model.Month()
	}
	r.skip(p, frequency, interval, model)

	hours, minutes := r.numbers("BYHOUR", 0, 23), r.numbers("BYMINUTE", 0, 59)
	noHour := len(hours) == 0
	if noHour {
		hours = []int{model.Hour()}
	}
	if len(minutes) == 0 {
		minutes = []int{model.Minute()}
	}
	p.times = everyDay(timesOf(hours, minutes)).times
	if noHour {
		chosen = append(chosen, list(clockTexts(p.times)))
	}
	if !r.start.IsZero() {
		chosen = nil
	}
	return Schedule{pattern: p, chosen: strings.Join(chosen, " at ")}
}

// skip applies a rule's INTERVAL, counting from the day, week or month of model.
func (r *rule) skip(p *pattern, frequency string, interval int, model reading) {
	midnight := model.Truncate(day)
	switch {
	case interval == 1:
	case frequency == "DAILY" && interval <= 366:
		p.stride, p.strideFrom = int64(interval), midnight
	case frequency == "WEEKLY" && interval <= 52:
		p.stride, p.strideWeeks = 7*int64(interval), true
		p.strideFrom = midnight.AddDate(0, 0, -(int(midnight.Weekday())+6)%7)
	case frequency == "MONTHLY" && 12%interval == 0:
		for month := 1; month <= 12; month++ {
			if (month-int(model.Month()))%interval != 0 {
				p.months &^= 1 << month
			}
		}
	default:
		r.fail("INTERVAL=%d is not supported here: an interval is a year at most, and one of months must divide a year", interval)
	}
}

// days returns a pattern that has the rule's days, and no times yet.
func (r *rule) days() *pattern {
	p := everyDay(nil)
	if !r.start.IsZero() {
		p.from = readingAt(r.start)
	}
	if months := r.numbers("BYMONTH", 1, 12); len(months) > 0 {
		p.months = setOf(months)
	}
	if dates := r.numbers("BYMONTHDAY", -1, 31); len(dates) > 0 {
		p.lastDate = slices.Contains(dates, -1)
		p.dates = setOf(slices.DeleteFunc(dates, func(date int) bool { return date < 0 }))
	}
	if names := r.take("BYDAY"); names != "" {
		p.weekdays = 0
		position := r.position(names)
		for name := range strings.SplitSeq(names, ",") {
			r.err = cmp.Or(r.err, addRuleDay(p, position+name))
		}
	}
	return p
}

// position returns BYSETPOS where it only picks one of a month's Mondays or the like. Any other use is left unread, and so refused.
func (r *rule) position(days string) string {
	if len(days) != 2 || strings.Contains(r.parts["BYHOUR"]+r.parts["BYMINUTE"], ",") || !r.monthly {
		return ""
	}
	return r.take("BYSETPOS")
}

// addRuleDay takes in "MO", "1MO" or "-1FR".
func addRuleDay(p *pattern, name string) error {
	number, code := name[:max(0, len(name)-2)], name[max(0, len(name)-2):]
	weekday := time.Weekday(slices.Index([]string{"SU", "MO", "TU", "WE", "TH", "FR", "SA"}, code))
	switch position, err := strconv.Atoi(number); {
	case weekday >= 0 && number == "":
		p.weekdays |= 1 << weekday
	case weekday >= 0 && err == nil && (position == -1 || position >= 1 && position <= 5):
		p.nth.add(weekday, position)
	default:
		return errors.New("BYDAY=" + name + " is not understood; it takes days such as MO, 1MO for the month's first, or -1MO for its last")
	}
	return nil
}
