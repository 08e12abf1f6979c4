package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

const minutesInDay = 24 * 60

// window is a part of the day, in minutes since midnight. It includes its end, which may lie after the next midnight.
type window struct{ from, to int }

var wholeDay = window{0, minutesInDay - 1}

// times returns the start, and every so many minutes from there.
func (w window) times(step int) (times []int) {
	for t := w.from; t <= w.to; t += step {
		times = append(times, t%minutesInDay)
	}
	return times
}

func (w window) clocks() []string { return clockTexts([]int{w.from, w.to % minutesInDay}) }

var (
	betweenForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`between (\S+) and (\S+)`) })
	// shortInterval finds an interval of minutes or hours among other words.
	shortInterval = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\bhourly\b|\b(?:every|each) ((?:half (?:an )?|\d[\d.]* ?)?(?:h|hrs?|hours?|m|mins?|minutes?))\b`)
	})
)

// windowOf reads "9am-5pm". It reports false for a word that has another form.
func windowOf(word string) (_ window, ok bool, err error) {
	first, last, _ := strings.Cut(word, "-")
	if !isClock(first) || !isClock(last) {
		return window{}, false, nil
	}
	from, err := clockOf(first)
	if err != nil {
		return window{}, true, err
	}
	to, err := clockOf(last)
	// In "9:00-5:00" the end is more likely to be in the afternoon than on the next morning.
	if err == nil && to <= from && from < 13*60 && strings.IndexAny(last, ":.h") == 1 && !strings.HasSuffix(last, "m") {
		return window{}, true, fmt.Errorf(`%q is ambiguous; write it like "9am-5pm" or "9:00-17:00"`, word)
	}
	if to <= from {
		to += minutesInDay
	}
	return window{from, to}, true, err
}

// parseLimitedInterval reads an interval that is kept to some days or hours, such as
// "9am-5pm hourly on weekdays". It reports false for any other text.
func parseLimitedInterval(text string) (_ Schedule, ok bool, err error) {
	m := shortInterval().FindStringSubmatch(text)
	if m == nil {
		return Schedule{}, false, nil
	}
	ph, err := readPhrase(strings.Fields(strings.Replace(text, m[0], " ", 1)))
	if err != nil || ph.weekdays == 0 && ph.window == nil {
		return Schedule{}, false, nil //nolint:nilerr // The reader of plain intervals says what is wrong.
	}
	every := time.Hour
	if m[1] != "" {
		every, err = parseLength([]string{strings.Replace(m[1], "half h", "half an h", 1)})
	}
	if err != nil {
		return Schedule{}, true, err
	}
	s, err := ph.atInterval(every)
	return s, true, err
}

func (ph *phrase) atInterval(every time.Duration) (Schedule, error) {
	switch {
	case every < minInterval:
		return Schedule{}, tooOften(every)
	case len(ph.times) > 0 || ph.dates != 0 || !ph.nth.empty() || ph.count != 0 || ph.hasDate() || ph.period == "monthly":
		return Schedule{}, errors.New(`an interval can only add hours and days of the week, like "every 2h 9:15-17:15 on weekdays"`)
	case ph.period == "weekly" && ph.weekdays == 0:
		return Schedule{}, errors.New(`this names no day of the week; write it like "every 2h 9:00-17:00 on monday"`)
	case ph.weekdays != 0 && ph.window != nil && ph.window.to >= minutesInDay:
		return Schedule{}, errors.New("hours that reach midnight are ambiguous on some days only; end them by 23:59, or use cron")
	case every%time.Minute != 0 || every > day:
		return Schedule{}, errors.New("an interval on some days or hours only must be whole minutes, and a day at most")
	case ph.window == nil && day%every != 0:
		return Schedule{}, errors.New(`this interval does not divide a day, so give its hours too, like "every 5h 8:00-18:00 on weekdays"`)
	}
	text, words, hours := "every "+lengthText(every), "every "+strings.TrimPrefix(lengthWords(every), "1 "), wholeDay
	if ph.window != nil {
		hours = *ph.window
		clocks := hours.clocks()
		text += " " + strings.Join(clocks, "-")
		words += fmt.Sprintf(" from %s to %s", clocks[0], clocks[1])
	}
	p := everyDay(hours.times(int(every / time.Minute)))
	p.realTime = ph.window == nil
	if ph.weekdays != 0 {
		p.weekdays = ph.weekdays
		text += " " + weekdaysText(p.weekdays)
		words += ", " + p.dayWords()
	}
	return Schedule{text: text, words: words, pattern: p}, p.check()
}
