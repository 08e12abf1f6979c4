package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/netresearch/go-cron"

	"github.com/rondo/rondo/internal/fault"
)

var cronNames = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

func isCron(fields []string) bool {
	numeric := func(field string) bool { return strings.Trim(field, "0123456789,-/") == "" }
	return fields[0][0] == '@' || strings.Contains(strings.Join(fields, ""), "*") ||
		len(fields) >= 5 && numeric(fields[0]) && numeric(fields[1]) && numeric(fields[2])
}

func parseCron(fields []string) (Schedule, error) {
	text := strings.Join(fields, " ")
	switch line, named := cronNames[text]; {
	case named:
		fields = strings.Fields(line)
	case fields[0] == "@every":
		return parseInterval(fields[1:])
	case text[0] == '@':
		return Schedule{}, fmt.Errorf("%q is not one of @hourly, @daily, @weekly, @monthly and @yearly", text)
	case strings.Contains(text, "tz="):
		return Schedule{}, fault.Invalid("", "give the time zone apart from the schedule, in %s", fault.Setting("tz"))
	case len(fields) != 5:
		return Schedule{}, fmt.Errorf("cron takes five fields (minute, hour, day of month, month, day of week), and %q has %d", text, len(fields))
	}
	p, err := cronPattern(fields)
	if err != nil {
		return Schedule{}, fmt.Errorf("%q is not valid cron: %w", text, err)
	}
	if err := p.check(); err != nil {
		return Schedule{}, err
	}
	return Schedule{text: text, words: p.words(), pattern: p}, nil
}

var lastWeekday = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d)l\b`) })

func cronPattern(fields []string) (*pattern, error) {
	parser := cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.DowOrDom |
		cron.DomL | cron.DowNth | cron.DowLast)
	// Most dialects write the last Friday as 5L, and the parser takes only 5#L.
	weekdays := lastWeekday().ReplaceAllString(fields[4], "$1#l")
	parsed, err := parser.Parse(strings.Join(fields[:4], " ") + " " + weekdays)
	if err != nil {
		return nil, err
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok || slices.Contains([]uint64{spec.Minute, spec.Hour}, 0) {
		return nil, errors.New("it names no time of day")
	}
	hours, minutes := set(spec.Hour)&allHours, (set(spec.Minute) & (1<<60 - 1)).members()
	wild := func(field string) bool { return field[0] == '*' || field[0] == '?' }
	p := everyDay(timesOf(hours.members(), minutes))
	p.dates, p.months = set(spec.Dom)&allDates, set(spec.Month)&allMonths
	p.weekdays = set(spec.Dow|spec.Dow>>7&1) & allWeekdays // Sunday is 0 or 7
	p.either = !wild(fields[2]) && !wild(fields[4])
	p.realTime = wild(fields[1]) || hours == allHours
	for _, c := range spec.DomConstraints {
		if c.Type != cron.DomLast {
			return nil, errors.New("the day of the month takes L alone, for the last one")
		}
		p.lastDate = true
	}
	for _, c := range spec.DowConstraints {
		p.nth.add(time.Weekday(c.Weekday), c.N)
	}
	return p, nil
}
