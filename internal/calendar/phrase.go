package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/fault"
)

// phrase is what the words of a schedule say, whatever their order.
type phrase struct {
	period string // "daily", "weekly", "monthly" or empty
	// repeats is set by a word such as "every" or "mondays".
	repeats         bool
	times           []int
	weekdays, dates set
	nth             nthWeekdays
	// window is the part of the day that it keeps to, if it names one.
	window *window
	// count is how many times in its period it is due, if it says so.
	count int
	// around is set by that word, which is said of things that repeat.
	around  bool
	nightly bool

	// The day of a single time: "today", "tomorrow", or a month and perhaps a year.
	relative string
	month    time.Month
	year     int
}

func (ph *phrase) hasDate() bool { return ph.relative != "" || ph.month != 0 || ph.year != 0 }

var (
	spelling = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer(
			",", " ", "&", " ", " a.m.", "am", " p.m.", "pm", "a.m.", "am", "p.m.", "pm", " am", "am", " pm", "pm",
			" to ", "-", " through ", "-", " - ", "-", " – ", "-", "–", "-", "last day", "last",
			"working day", "weekday", "business day", "weekday", "work day", "weekday", "week day", "weekday", "workday", "weekday")
	})
	clockForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d\d?)(?:[:.h](\d\d)(?::00)?)?(am|pm)?$`)
	})
	ordinalForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d\d?)(st|nd|rd|th)?$`) })
)

func readPhrase(fields []string) (*phrase, error) {
	ph := &phrase{}
	words := strings.Fields(betweenForm().ReplaceAllString(spelling().Replace(strings.Join(fields, " ")), "$1-$2"))
	var numbers []string
	for i := 0; i < len(words); i++ {
		if used := cmp.Or(ph.nth.read(words[i:]), ph.readCount(words[i:])); used > 0 {
			i += used - 1
			continue
		}
		word := strings.TrimSuffix(words[i], ".")
		if i > 0 && countsPeriods(words[i-1], word) {
			return nil, fmt.Errorf(`"%s %s" is ambiguous; write "every 2 days at 9:00" to skip days, "monthly 2 9:00" for a day of each month, `+
				`or use cron, like "0 9 1 */2 *", to skip months`, words[i-1], word)
		}
		if len(word) <= 2 && ordinalForm().MatchString(word) {
			numbers = append(numbers, word)
		} else if err := ph.add(word); err != nil {
			return nil, err
		}
	}
	// A bare number is a day of the month where one is called for, else an hour.
	add := ph.addClock
	if (ph.period == "monthly" || ph.month != 0) && ph.dates == 0 && ph.nth.empty() {
		add = ph.addDate
	}
	for _, number := range numbers {
		if err := add(number); err != nil {
			return nil, err
		}
	}
	return ph, nil
}

// readCount takes in "twice" or "3 times", and returns how many words it used.
func (ph *phrase) readCount(words []string) (used int) {
	if words[0] == "twice" {
		ph.count = 2
		return 1
	}
	count, _ := strconv.Atoi(words[0])
	count = cmp.Or(count, map[string]int{"two": 2, "three": 3, "four": 4, "six": 6}[words[0]])
	if count < 1 || count > minutesInDay || len(words) < 2 || words[1] != "times" {
		return 0
	}
	ph.count = count
	return 2
}

// countsPeriods recognises words such as "2nd month" and "14 day", whose number would otherwise pass for a date or an hour.
func countsPeriods(number, period string) bool {
	isNumber := ordinalForm().MatchString(number) || number == "first" || number == "last"
	return isNumber && (period == "day" || period == "week" || period == "month")
}

func (ph *phrase) add(word string) error {
	switch word {
	case "at", "on", "the", "of", "and", "o'clock", "once", "a", "per", "from":
	case "around":
		ph.around = true
	case "hourly":
		return errors.New(`hourly can add a minute, like "hourly :15", or hours and days, like "hourly 9:15-17:15 on weekdays"`)
	case "every", "each":
		ph.repeats = true
	case "nightly":
		ph.nightly = true
		return ph.setPeriod("daily")
	case "daily", "day", "everyday":
		return ph.setPeriod("daily")
	case "weekly", "week":
		return ph.setPeriod("weekly")
	case "monthly", "month":
		return ph.setPeriod("monthly")
	case "weekday", "weekdays":
		ph.weekdays, ph.repeats = ph.weekdays|workweek, true
	case "weekend", "weekends":
		ph.weekdays, ph.repeats = ph.weekdays|weekend, true
	case "today", "tomorrow":
		if ph.hasDate() {
			return errTwoDays
		}
		ph.relative = word
	case "first":
		return ph.addDate("1")
	case "last":
		return ph.addDate("31")
	default:
		return ph.addValue(word)
	}
	return nil
}

var errTwoDays = errors.New("a single time takes one day and one time of day")

func (ph *phrase) addValue(word string) error {
	if days := weekdaysOf(word); days != 0 {
		ph.weekdays |= days
		ph.repeats = ph.repeats || strings.HasSuffix(word, "days") || len(days.members()) > 1
		return nil
	}
	if isClock(word) {
		return ph.addClock(word)
	}
	if w, ok, err := windowOf(word); ok && ph.window == nil {
		ph.window = &w
		return err
	}
	if m := ordinalForm().FindStringSubmatch(word); m != nil {
		return ph.addDate(m[1])
	}
	if date, err := time.Parse("2006-1-2", word); err == nil && !ph.hasDate() {
		ph.year, ph.month = date.Year(), date.Month()
		return ph.addDate(strconv.Itoa(date.Day()))
	}
	if year, err := time.Parse("2006", word); err == nil && ph.year == 0 && year.Year() > 2000 && ph.month != 0 {
		ph.year = year.Year()
		return nil
	}
	for month := time.January; month <= time.December && !ph.hasDate(); month++ {
		if abbreviates(word, month.String()) {
			ph.month = month
			return nil
		}
	}
	switch {
	case word != "" && strings.Trim(word, "0123456789/.-") == "" && strings.ContainsAny(word, "/.-"):
		return fmt.Errorf("%q is ambiguous or not a date; write a date as year-month-day, like 2030-03-15, and a time like 9:30", word)
	case strings.Contains(word, "/"):
		return zoneApart(word)
	default:
		return fmt.Errorf("%q is not understood here; %s", word, examples)
	}
}

func namesZone(word string) bool {
	return strings.HasPrefix(word, "utc") || strings.HasPrefix(word, "gmt")
}

func zoneApart(word string) error {
	return fault.Invalid("", "%q is not part of a schedule; give a time zone apart, in %s", word, fault.Setting("tz"))
}

func (ph *phrase) setPeriod(period string) error {
	if ph.period != "" && ph.period != period {
		return fmt.Errorf("this is both %s and %s; keep one", ph.period, period)
	}
	ph.period, ph.repeats = period, true
	return nil
}

func (ph *phrase) addDate(number string) error {
	date, _ := strconv.Atoi(number)
	if date < 1 || date > 31 {
		return fmt.Errorf("no month has a day %d", date)
	}
	ph.dates |= 1 << date
	return nil
}

func (ph *phrase) addClock(word string) error {
	t, err := clockOf(word)
	ph.times = append(ph.times, t)
	return err
}

var clockNames = map[string]string{"noon": "12:00", "midday": "12:00", "midnight": "0:00"}

func isClock(word string) bool { return clockNames[word] != "" || clockForm().MatchString(word) }

// clockOf returns a time of day in minutes since midnight.
func clockOf(word string) (int, error) {
	m := clockForm().FindStringSubmatch(cmp.Or(clockNames[word], word))
	hour, _ := strconv.Atoi(m[1])
	minute, _ := strconv.Atoi(m[2])
	switch half := m[3]; {
	case hour > 23 || minute > 59 || half != "" && (hour == 0 || hour > 12):
		return 0, fmt.Errorf("%q is not a time of day; write 0:00 to 23:59, or like 9:30pm", word)
	case half == "am":
		hour %= 12
	case half == "pm":
		hour = hour%12 + 12
	case m[2] == "" && word[0] != '0' && hour <= 12:
		return 0, fmt.Errorf("%q is ambiguous, as it could be morning or evening; write %dam, %[2]dpm or %[2]d:00", word, hour)
	}
	return hour*60 + minute, nil
}

// weekdaysOf reads "thu", "thursdays", "mon/thu" or "fri-mon". It returns the
// empty set for any other word.
func weekdaysOf(word string) set {
	var days set
	for part := range strings.SplitSeq(word, "/") {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange {
			last = first
		}
		from, to := weekdayOf(first), weekdayOf(last)
		if from < 0 || to < 0 {
			return 0
		}
		for days |= 1 << from; from != to; days |= 1 << from {
			from = (from + 1) % 7
		}
	}
	return days
}

func weekdayOf(word string) time.Weekday {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if abbreviates(strings.TrimSuffix(word, "s"), d.String()) {
			return d
		}
	}
	return -1
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word)
}
