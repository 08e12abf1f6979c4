package spec

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Duration is a length of time that reads and prints as 90s, 10m, 2h or 1d.
type Duration time.Duration

// Day is the longest unit of a Duration.
const Day = 24 * time.Hour

// Five digits of days cannot overflow a time.Duration.
var leadingDays = regexp.MustCompile(`^(\d{1,5})d(\d.*)?$`)

// ParseDuration reads a duration that is longer than zero.
func ParseDuration(text string) (Duration, error) {
	rest, days := strings.ToLower(strings.TrimSpace(text)), 0
	if m := leadingDays.FindStringSubmatch(rest); m != nil {
		days, _ = strconv.Atoi(m[1])
		rest = "0s" + m[2]
	}
	d, err := time.ParseDuration(rest)
	d += time.Duration(days) * Day
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a length of time above zero; write it like 90s, 10m, 2h or 1d", text)
	}
	return Duration(d), nil
}

// Std returns d as the standard library's type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

func (d Duration) String() string {
	if d > 0 && d.Std()%Day == 0 {
		return fmt.Sprintf("%dd", d.Std()/Day)
	}
	s := d.Std().String()
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return s
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}
