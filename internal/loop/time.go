package loop

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/calendar"
)

// Duration is a length of time that reads and prints as 90s, 10m, 2h or 1d.
type Duration time.Duration

const day = 24 * time.Hour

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
	if d += time.Duration(days) * day; err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a length of time above zero; write it like 90s, 10m, 2h or 1d", text)
	}
	return Duration(d), nil
}

// Std returns d as the standard library's type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

func (d Duration) String() string {
	if d > 0 && d.Std()%day == 0 {
		return fmt.Sprintf("%dd", d.Std()/day)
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

// Moment gives a time as a zone reads it.
func Moment(t time.Time, zone string) string {
	if z, err := calendar.Zone(zone); err == nil {
		t = t.In(z)
	}
	return t.Format("Mon 2 Jan 2006 15:04 MST")
}

// Roughly gives a length of time in its two largest units: 42s, 3m05s, 2h10m, 6d.
func Roughly(d time.Duration) string {
	switch s := max(0, int(d.Seconds())); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	case d < 2*day:
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	}
	return fmt.Sprintf("%dd", d/day)
}
