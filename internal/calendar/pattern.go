package calendar

import (
	"errors"
	"math/bits"
	"slices"
	"time"
)

// A reading is what a clock and a calendar show, in no zone. It is held as a
// time in UTC, where every day has 24 hours.
type reading = time.Time

// epoch is the Monday from which intervals are counted.
var epoch reading = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)

// A 29th of February can take 40 years to fall on a given weekday again.
const searchDays = 41 * 366

// set holds small numbers, one bit each.
type set uint64

const (
	allHours    set = 1<<24 - 1
	allDates    set = 1<<32 - 2
	allMonths   set = 1<<13 - 2
	allWeekdays set = 1<<7 - 1
	weekend     set = 1<<time.Saturday | 1<<time.Sunday
	workweek        = allWeekdays &^ weekend
)

func setOf(numbers []int) (s set) {
	for _, n := range numbers {
		s |= 1 << n
	}
	return s
}

func (s set) has(n int) bool { return s>>n&1 == 1 }

func (s set) members() []int {
	var ns []int
	for ; s != 0; s &= s - 1 {
		ns = append(ns, bits.TrailingZeros64(uint64(s)))
	}
	return ns
}

// pattern is a set of readings: some times of day, on some days.
type pattern struct {
	// times are minutes since midnight, in order.
	times                   []int
	dates, months, weekdays set
	// either makes a day match by its date or its weekday, as in cron.
	either bool
	// clamp moves a date that a month lacks to the month's last day.
	clamp bool
	// lastDate adds the month's last day to dates, and nth some of its days to weekdays.
	lastDate bool
	nth      nthWeekdays
	// stride, if above one, keeps only every so many days from strideFrom, or with strideWeeks the week that each begins.
	stride      int64
	strideFrom  reading
	strideWeeks bool
	// from is the earliest reading that can be due.
	from reading
	// realTime follows the clock through a change: a reading that is skipped is
	// not due, and one that is shown twice is due twice.
	realTime bool
}

func everyDay(times []int) *pattern {
	slices.Sort(times)
	return &pattern{times: slices.Compact(times), dates: allDates, months: allMonths, weekdays: allWeekdays, strideFrom: epoch}
}

// timesOf returns each of the minutes in each of the hours.
func timesOf(hours, minutes []int) (times []int) {
	for _, hour := range hours {
		for _, minute := range minutes {
			times = append(times, hour*60+minute)
		}
	}
	return times
}

func (p *pattern) inStride(midnight reading) bool {
	if p.stride <= 1 {
		return true
	}
	days := (midnight.Unix() - p.strideFrom.Unix()) / 86400
	into := (days%p.stride + p.stride) % p.stride
	return into == 0 || p.strideWeeks && into < 7
}

func (p *pattern) matches(midnight reading) bool {
	_, month, date := midnight.Date()
	if !p.months.has(int(month)) || !p.inStride(midnight) {
		return false
	}
	byDate := p.dates.has(date) || (p.lastDate || p.clamp && p.dates>>date != 0) && midnight.Add(day).Day() == 1
	byWeekday := p.weekdays.has(int(midnight.Weekday())) || p.nth.has(midnight)
	return byDate && byWeekday || p.either && (byDate || byWeekday)
}

// after returns the first matching reading that is later than r.
func (p *pattern) after(r reading) (reading, bool) {
	if r.Before(p.from) {
		r = p.from.Add(-time.Minute)
	}
	midnight := r.Truncate(day)
	i, _ := slices.BinarySearch(p.times, int(r.Sub(midnight)/time.Minute)+1)
	for range searchDays {
		if i < len(p.times) && p.matches(midnight) {
			return midnight.Add(time.Duration(p.times[i]) * time.Minute), true
		}
		midnight, i = midnight.Add(day), 0
	}
	return reading{}, false
}

func (p *pattern) next(after time.Time) (time.Time, bool) {
	if p.realTime {
		return p.nextInRealTime(after)
	}
	// When the clock has gone back, the next readings were already reached once.
	for r, ok := p.after(readingAt(after)); ok; r, ok = p.after(r) {
		if t := firstInstant(r, after.Location()); t.After(after) {
			return t, true
		}
	}
	return time.Time{}, false
}

func (p *pattern) nextInRealTime(after time.Time) (time.Time, bool) {
	for from := after.Add(time.Nanosecond); ; {
		offset, end := stretch(from)
		r, ok := p.after(readingAt(from).Add(-time.Nanosecond))
		if !ok {
			return time.Time{}, false
		}
		if t := r.Add(-offset); end.IsZero() || t.Before(end) {
			return t.In(after.Location()), true
		}
		from = end
	}
}

// check refuses a pattern that is never due, or due too often.
func (p *pattern) check() error {
	if _, ok := p.after(epoch); !ok {
		return errors.New("this is never due: none of those months has such a day")
	}
	for i := 1; i < len(p.times); i++ {
		if gap := time.Duration(p.times[i]-p.times[i-1]) * time.Minute; gap < minInterval {
			return tooOften(gap)
		}
	}
	overnight := day - time.Duration(p.times[len(p.times)-1]-p.times[0])*time.Minute
	for n, midnight := 0, epoch; overnight < minInterval && n < searchDays; n, midnight = n+1, midnight.Add(day) {
		if p.matches(midnight) && p.matches(midnight.Add(day)) {
			return tooOften(overnight)
		}
	}
	return nil
}

func readingAt(t time.Time) reading {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// firstInstant returns when the zone's clock first shows r or later. So a time
// that spring skips is due as the gap ends, and one that autumn repeats is due once.
func firstInstant(r reading, zone *time.Location) time.Time {
	for from := r.Add(-day).In(zone); ; {
		offset, end := stretch(from)
		t := r.Add(-offset).In(zone)
		if t.Before(from) {
			return from
		}
		if end.IsZero() || t.Before(end) {
			return t
		}
		from = end
	}
}

// stretch returns the zone's offset at t and until when it holds; zero is for ever.
func stretch(t time.Time) (time.Duration, time.Time) {
	_, offset := t.Zone()
	_, end := t.ZoneBounds()
	// On the last day of a leap year, ZoneBounds can give an end that has passed.
	if !end.IsZero() && !end.After(t) {
		end = end.Add(day)
	}
	return time.Duration(offset) * time.Second, end
}
