package calendar

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// usualTime is for a schedule that names no time: one at which a laptop is likely to be
// awake. It is fixed, so that a loop file means the same each time that it is applied.
const (
	usualTime  = 9 * 60
	usualClock = "09:00"
)

const nightTime = 2 * 60

// choose fills in the day and the time that a phrase leaves open, and returns the words for what it chose.
func (ph *phrase) choose() (chosen []string, err error) {
	noDay := ph.weekdays == 0 && ph.dates == 0 && ph.nth.empty()
	switch {
	case noDay && ph.period == "weekly" && ph.count <= 3:
		monday := set(1 << time.Monday)
		ph.weekdays = []set{monday, monday, monday | 1<<time.Thursday, monday | 1<<time.Wednesday | 1<<time.Friday}[ph.count]
		chosen = append(chosen, weekdayWords(ph.weekdays))
	case noDay && ph.period == "monthly" && ph.count <= 2:
		ph.dates = []set{1 << 1, 1 << 1, 1<<1 | 1<<15}[ph.count]
		chosen = append(chosen, "the "+ranges(ph.dates, ordinal))
	}
	switch {
	case len(ph.times) > 0 && ph.window != nil:
		return nil, errors.New("give times of day or a range of them, not both")
	case len(ph.times) == 0 && ph.window == nil && ph.nightly && ph.count > 1:
		return nil, errors.New(`this does not name its times in the night; list them, like "daily 1:00,4:00"`)
	case len(ph.times) == 0:
		ph.times = ph.spread()
		chosen = append(chosen, list(clockTexts(ph.times)))
	}
	given := map[string]int{"daily": len(ph.times), "weekly": len(ph.weekdays.members()), "monthly": len(ph.dates.members())}[ph.period]
	if ph.count != 0 && ph.count != given {
		return nil, fmt.Errorf(`this does not name %d times in a day, a week or a month; list them, like "daily 9:00,17:00" or "mon,thu 9:00"`,
			ph.count)
	}
	return chosen, nil
}

// spread returns as many times of day as the phrase asks for, evenly apart.
func (ph *phrase) spread() []int {
	count, start, step := 1, usualTime, 0
	if ph.nightly {
		start = nightTime
	}
	if ph.period == "daily" && ph.count > 1 {
		count, step = ph.count, minutesInDay/ph.count
	}
	if w := ph.window; w != nil {
		start, step = w.from, (w.to-w.from)/max(1, count-1)
	}
	times := make([]int, count)
	for i := range times {
		times[i] = (start + i*step) % minutesInDay
	}
	slices.Sort(times)
	return slices.Compact(times)
}
