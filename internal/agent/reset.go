package agent

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// A time of day that passed no longer ago than this has not rolled over to
	// tomorrow: the service is late, or our clock is early.
	justPassed = time.Hour
	// No limit lasts longer than this, so a later time was misread.
	longestLimit = 62 * 24 * time.Hour
)

type resetShapes struct{ epoch, delay, unit, clock *regexp.Regexp }

var resets = sync.OnceValue(func() resetShapes {
	const unit = `(\d{1,6}(?:\.\d+)?) ?(ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)`
	return resetShapes{
		epoch: regexp.MustCompile(`(?:\||"resets_at": ?)(\d{10})\b`),
		delay: regexp.MustCompile(`(?i)(?:again|resets?|retry) (?:in|after) ((?:` + unit + `,? ?(?:and )?)+)`),
		unit:  regexp.MustCompile(`(?i)` + unit),
		clock: regexp.MustCompile(`(?i)(?:resets?|again)(?: at| on)? ` +
			`(?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?\b,? ?(?:(\d{4}),? ?)?(?:at )?)?` +
			`(?:(\d{1,2})(?::(\d\d))?[\s\pZ]?([ap]m)|(\d{1,2}):(\d\d))?(?: \(([\w/+-]+)\))?`),
	}
})

// ResetTime finds when a limit lifts in an agent's message. It is zero if the
// message gives no time that is still ahead, and the caller then backs off.
func ResetTime(text string, now time.Time) time.Time {
	var at time.Time
	if m := resets().epoch.FindStringSubmatch(text); m != nil {
		at = time.Unix(int64(number(m[1])), 0)
	} else if m := resets().delay.FindStringSubmatch(text); m != nil {
		at = now.Add(delay(m[1]))
	} else {
		for _, m := range resets().clock.FindAllStringSubmatch(text, -1) {
			if t := clockTime(m, now); !t.IsZero() {
				at = t
			}
		}
	}
	if !at.After(now) || at.Sub(now) > longestLimit {
		return time.Time{}
	}
	return at
}

func delay(text string) time.Duration {
	seconds := 0.0
	for _, m := range resets().unit.FindAllStringSubmatch(strings.ToLower(text), -1) {
		if m[2] != "ms" {
			n, _ := strconv.ParseFloat(m[1], 64)
			seconds += n * map[byte]float64{'d': 86400, 'h': 3600, 'm': 60, 's': 1}[m[2][0]]
		}
	}
	return time.Duration(min(seconds, 2*longestLimit.Seconds()) * float64(time.Second))
}

// clockTime reads a match of the clock shape: a date, a time of day, or both.
func clockTime(m []string, now time.Time) time.Time {
	month, day, year, half, zone := m[1], number(m[2]), number(m[3]), strings.ToLower(m[6]), m[9]
	hour, minute := number(m[4]+m[7]), number(m[5]+m[8])
	if month+m[4]+m[7] == "" || hour > 23 || minute > 59 {
		return time.Time{}
	}
	if half != "" {
		hour %= 12
	}
	if half == "pm" {
		hour += 12
	}
	if zone != "" {
		in, err := time.LoadLocation(zone)
		if err != nil {
			return time.Time{}
		}
		now = now.In(in)
	}
	on := func(y int, m time.Month, d int) time.Time {
		return time.Date(y, m, d, hour, minute, 0, 0, now.Location())
	}

	if month == "" {
		// Yesterday comes first for "resets 11:55pm", read at 00:02.
		for d := now.Day() - 1; ; d++ {
			if at := on(now.Year(), now.Month(), d); now.Sub(at) <= justPassed {
				return at
			}
		}
	}
	named, err := time.Parse("Jan", month)
	if err != nil {
		return time.Time{}
	}
	if year != 0 {
		return on(year, named.Month(), day)
	}
	if at := on(now.Year(), named.Month(), day); at.After(now) {
		return at
	}
	return on(now.Year()+1, named.Month(), day)
}

// number reads digits that a pattern has matched; none are zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
