package calendar

import (
	"fmt"
	"strings"
	"time"
)

func (p *pattern) words() string {
	days := p.dayWords()
	var hours, minutes set
	for _, t := range p.times {
		hours, minutes = hours|1<<(t/60), minutes|1<<(t%60)
	}
	if len(p.times) <= 6 || len(hours.members())*len(minutes.members()) != len(p.times) {
		return days + " at " + list(clockTexts(p.times))
	}
	words := minuteWords(minutes.members())
	if hours != allHours {
		words += " during the hours " + ranges(hours, func(h int) string { return fmt.Sprintf("%02d", h) })
	}
	if !p.everyDay() {
		words += ", " + days
	}
	return words
}

func (p *pattern) everyDay() bool {
	if p.stride > 1 || p.months != allMonths {
		return false
	}
	if p.either {
		return p.dates == allDates || p.weekdays == allWeekdays
	}
	return p.dates == allDates && p.weekdays == allWeekdays
}

func minuteWords(minutes []int) string {
	step, even := 60/len(minutes), 60%len(minutes) == 0
	for i, minute := range minutes {
		even = even && minute == i*step
	}
	switch {
	case even && step == 60:
		return "every hour"
	case even:
		return fmt.Sprintf("every %d minutes", step)
	default:
		return "every hour at " + list(each(minutes, func(m int) string { return fmt.Sprintf(":%02d", m) }))
	}
}

func (p *pattern) dayWords() string {
	weekdays := weekdayWords(p.weekdays)
	every := "every " + weekdays
	if !p.nth.empty() {
		weekdays = list(append(weekdayNames(p.weekdays), p.nth.names()...)) + " of the month"
		every = "every " + weekdays
		if p.weekdays == 0 {
			every = "on the " + weekdays
		}
	}
	dates := "on the " + p.dateWords() + " of the month"
	if p.clamp && p.dates>>29 != 0 {
		dates += " (or the last day of a shorter month)"
	}
	var words string
	switch {
	case p.either && (p.dates == allDates || p.weekdays == allWeekdays):
		words = "every day"
	case p.either:
		words = dates + " and also " + every
	case p.dates == allDates:
		words = every
	case p.weekdays == allWeekdays:
		words = dates
	default:
		words = dates + " if that is a " + strings.Replace(weekdays, " and ", " or ", 1)
	}
	switch {
	case p.strideWeeks:
		words += " of every " + ordinal(int(p.stride/7)) + " week"
	case p.stride > 1 && words == "every day":
		words = fmt.Sprintf("every %d days", p.stride)
	case p.stride > 1:
		words = fmt.Sprintf("every %d days, but only %s", p.stride, words)
	}
	if p.months != allMonths {
		words += " in " + ranges(p.months, func(m int) string { return time.Month(m).String() })
	}
	return words
}

func (p *pattern) dateWords() string {
	switch {
	case !p.lastDate:
		return ranges(p.dates, ordinal)
	case p.dates == 0:
		return "last day"
	default:
		return ranges(p.dates, ordinal) + " and the last day"
	}
}

func weekdayWords(days set) string {
	switch days {
	case allWeekdays:
		return "day"
	case workweek:
		return "weekday"
	default:
		return list(weekdayNames(days))
	}
}

func weekdaysText(days set) string {
	switch days {
	case allWeekdays:
		return "daily"
	case workweek:
		return "weekdays"
	default:
		return "weekly " + strings.Join(each(weekdayNames(days), func(name string) string { return strings.ToLower(name[:3]) }), ",")
	}
}

// weekdayNames starts the week on Monday.
func weekdayNames(days set) []string {
	return each((days&^1 | days&1<<7).members(), func(d int) string { return time.Weekday(d % 7).String() })
}

func clockTexts(times []int) []string {
	return each(times, func(t int) string { return fmt.Sprintf("%02d:%02d", t/60, t%60) })
}

func ordinal(n int) string {
	if last := n % 10; n/10 != 1 && last >= 1 && last <= 3 {
		return fmt.Sprintf("%d%s", n, []string{"st", "nd", "rd"}[last-1])
	}
	return fmt.Sprintf("%dth", n)
}

// ranges names a set's members, with three or more in a row as "first to last".
func ranges(s set, name func(int) string) string {
	var parts []string
	for ns := s.members(); len(ns) > 0; {
		run := 1
		for run < len(ns) && ns[run] == ns[0]+run {
			run++
		}
		if run < 3 {
			parts, ns = append(parts, name(ns[0])), ns[1:]
		} else {
			parts, ns = append(parts, name(ns[0])+" to "+name(ns[run-1])), ns[run:]
		}
	}
	return list(parts)
}

func list(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func each[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}
