package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

const (
	number = `[+-]?(?:\d+|\d*[.,]\d+)`
	unit   = `(?:[nuµm]?s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)`
	amount = number + ` *` + unit
)

// These patterns match more than is accepted, so that a slip such as "1.5m",
// "1h 30m" or "every few minutes" is an error, and not the start of a prompt.
var (
	durationShape   = regexp.MustCompile(`(?i)^(?:` + amount + `)+$`)
	leadingInterval = regexp.MustCompile(`(?i)^(?:(?:(?:every|each)\s+)?(` + amount + `(?: *` + amount + `)*)` +
		`|(?:every|each)\s+((?:\w+[ -])?(?:second|minute|hour|day|week)s?|` + number + `))[,:]?(?:\s+|$)`)
	wholeInterval = regexp.MustCompile(`^(\d*) *(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)$`)
)

// takeInterval reads an interval such as "5m", "5 minutes" or "every hour" at the
// start of a text, and returns the rest. The interval is zero if there is none.
func takeInterval(s string) (every time.Duration, rest string, err error) {
	m := leadingInterval.FindStringSubmatch(s)
	if m == nil {
		return 0, s, nil
	}
	every, err = parseInterval(m[1] + m[2])
	return every, s[len(m[0]):], err
}

func parseInterval(s string) (time.Duration, error) {
	if m := wholeInterval.FindStringSubmatch(strings.ToLower(s)); m != nil {
		// Seventeen bits hold a day's seconds, and cannot overflow when multiplied.
		n, err := strconv.ParseUint(cmp.Or(m[1], "1"), 10, 17)
		d := time.Duration(n) * map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': spec.Day}[m[2][0]]
		if err == nil && d >= minInterval && d <= maxInterval {
			return d, nil
		}
	}
	return 0, fmt.Errorf("%q is not a whole number of s, m, h or d from 30s to 1d", text.Clip(s, 40))
}
