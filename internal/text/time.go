package text

import (
	"fmt"
	"time"
)

const day = 24 * time.Hour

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
