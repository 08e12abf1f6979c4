package calendar

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const maxInterval = 366 * day

var lengthPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d+(?:\.\d+)?|an? |one |half an? )? ?([a-z]+) ?(?:and )?`)
})

func unitOf(word string) time.Duration {
	switch word {
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	case "w", "week", "weeks":
		return 7 * day
	default:
		return 0
	}
}

// parseLength reads "90m", "1h30m", "2 hours" or "half an hour".
func parseLength(words []string) (time.Duration, error) {
	text := strings.Join(words, " ")
	var total float64
	for rest := text; rest != "" || text == ""; {
		m := lengthPart().FindStringSubmatch(rest)
		if m == nil || unitOf(m[2]) == 0 || m[1] == "" && rest != text {
			return 0, fmt.Errorf("%q is not a length of time; write it with a unit, like 30m, 2h or 1d", text)
		}
		count, err := strconv.ParseFloat(m[1], 64)
		if strings.HasPrefix(m[1], "half") {
			count = 0.5
		} else if err != nil && count == 0 {
			count = 1
		}
		total += count * float64(unitOf(m[2]))
		rest = rest[len(m[0]):]
	}
	if total > float64(maxInterval) {
		return 0, fmt.Errorf("%q is longer than a year; give a date, or use cron", text)
	}
	return time.Duration(math.Round(total)).Round(time.Second), nil
}

// parseInterval reads what follows "every". Whole days go by the zone's
// calendar, and may name a time; anything else keeps real time.
func parseInterval(words []string) (Schedule, error) {
	var clocks []string
	for i, word := range words {
		if word == "at" || word == "around" || strings.Contains(word, ":") {
			words, clocks = words[:i], words[i:]
			break
		}
	}
	every, err := parseLength(words)
	if err != nil {
		return Schedule{}, fmt.Errorf(`%w; to repeat on some days or hours only, write it like "every 15m 9:00-17:00 on weekdays"`, err)
	}
	if every < minInterval {
		return Schedule{}, tooOften(every)
	}
	text := "every " + lengthText(every)
	switch inDays := strings.ContainsAny(strings.ReplaceAll(strings.Join(words, ""), "nd", ""), "dw"); {
	case inDays && every%day == 0:
		return parseStride(int64(every/day), clocks)
	case len(clocks) > 0:
		return Schedule{}, fmt.Errorf("%q cannot also have a time of day; list the times, like \"daily 9:00,15:00\", or use cron", text)
	default:
		return Schedule{text: text, words: "every " + strings.TrimPrefix(lengthWords(every), "1 "), every: every}, nil
	}
}

func parseStride(days int64, clocks []string) (Schedule, error) {
	ph, err := readPhrase(clocks)
	if err != nil {
		return Schedule{}, err
	}
	if len(clocks) == 0 {
		ph.times = []int{0}
	}
	if ph.period != "" || ph.weekdays != 0 || ph.dates != 0 || ph.hasDate() || len(ph.times) == 0 || ph.window != nil || ph.count != 0 ||
		!ph.nth.empty() {
		return Schedule{}, fmt.Errorf(`an interval of days can only add a time of day, like "every %dd at 9:00"`, days)
	}
	p := everyDay(ph.times)
	p.stride = days
	stored := fmt.Sprintf("every %dd at %s", days, strings.Join(clockTexts(p.times), ","))
	return Schedule{text: stored, words: p.words(), pattern: p}, p.check()
}

func lengthText(d time.Duration) string {
	n, unit := inUnits(d)
	return fmt.Sprintf("%d%c", n, unit[0])
}

func lengthWords(d time.Duration) string {
	n, unit := inUnits(d)
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", n, unit)
}

func inUnits(d time.Duration) (int64, string) {
	switch {
	case d%time.Minute != 0 || d == 0:
		return int64(d / time.Second), "second"
	case d%time.Hour != 0:
		return int64(d / time.Minute), "minute"
	default:
		return int64(d / time.Hour), "hour"
	}
}
