package calendar

import "time"

// Moment gives a time as a zone reads it.
func Moment(t time.Time, zone string) string {
	if z, err := Zone(zone); err == nil {
		t = t.In(z)
	}
	return t.Format("Mon 2 Jan 2006 15:04 MST")
}
