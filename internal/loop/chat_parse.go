package loop

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/rondo/rondo/internal/calendar"
)

// RepeatVerb says what a /loop command asks for.
type RepeatVerb string

// The verbs. Each but LoopStart is a word that must stand alone.
const (
	LoopStart RepeatVerb = ""
	LoopList  RepeatVerb = "list"
	LoopStop  RepeatVerb = "stop"
	LoopHelp  RepeatVerb = "help"
)

// RepeatOrder is a /loop command.
type RepeatOrder struct {
	Verb   RepeatVerb
	Prompt string
	// Every is zero when the agent is to set the pace.
	Every Duration
	Ends  time.Time
}

const (
	minInterval, maxInterval = 30 * time.Second, day
	// A forgotten loop ends after shortLife, or longLife if it ticks seldom.
	shortLife, longLife = 12 * time.Hour, 7 * day
)

// FirstWord splits text at its first white space, and trims both parts.
func FirstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// ParseLoop reads what follows "/loop". Clock times are in the zone of now.
func ParseLoop(text string, now time.Time) (o RepeatOrder, err error) {
	switch verb := RepeatVerb(strings.ToLower(strings.TrimSpace(text))); verb {
	case LoopList, LoopStop, LoopHelp:
		return RepeatOrder{Verb: verb}, nil
	case "":
		return RepeatOrder{Verb: LoopHelp}, nil
	}
	if err := tooLong("prompt", text, MaxText); err != nil {
		return o, err
	}
	if o.Prompt, err = o.takeUntil(text, now); err != nil {
		return o, err
	}
	if word, rest := FirstWord(o.Prompt); durationShape().MatchString(word) {
		every, err := parseInterval(word)
		if err != nil {
			return o, Invalid("interval", "%v", err)
		}
		o.Every = Duration(every)
		if o.Prompt, err = o.takeUntil(rest, now); err != nil {
			return o, err
		}
	}
	o.takeLastUntil(now)

	switch first, _ := FirstWord(o.Prompt); {
	case first == "":
		return o, Invalid("prompt", "say what to repeat, as in /loop 5m is CI green yet?")
	case strings.EqualFold(first, "/loop"):
		return o, Invalid("prompt", "a loop cannot start a /loop")
	case o.Ends.IsZero() && o.Every.Std() > time.Hour:
		o.Ends = now.Add(longLife)
	case o.Ends.IsZero():
		o.Ends = now.Add(shortLife)
	case !o.Ends.After(now), o.Ends.After(now.Add(longLife)):
		return o, Invalid("until", "must be in the future, and at most 7 days ahead")
	}
	return o, nil
}

var (
	// durationShape is wider than what is accepted, so that a slip such as 1.5m or
	// 5min is an error, and not the first word of a prompt.
	durationShape = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[+-]?((\d+|\d*[.,]\d+)([nuµm]?s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?))+$`)
	})
	intervalUnits = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day}
)

func parseInterval(word string) (time.Duration, error) {
	digits := strings.TrimRightFunc(word, unicode.IsLetter)
	// Sixteen bits would not hold a day's seconds; seventeen cannot overflow.
	n, err := strconv.ParseUint(digits, 10, 17)
	d := time.Duration(n) * intervalUnits[strings.ToLower(word[len(digits):])]
	if err != nil || d < minInterval || d > maxInterval {
		return 0, fmt.Errorf("%q is not a whole number of s, m, h or d from 30s to 1d", Clip(word, 40))
	}
	return d, nil
}

const untilFlag = "--until"

// takeUntil reads "--until TIME" if text starts with it, and returns the rest.
func (o *RepeatOrder) takeUntil(text string, now time.Time) (string, error) {
	text = strings.TrimSpace(text)
	if word, _ := FirstWord(text); word != untilFlag && !strings.HasPrefix(word, untilFlag+"=") {
		return text, nil
	}
	text = strings.TrimLeft(text[len(untilFlag):], "= \t")
	when, rest := FirstWord(text)
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		when, rest, _ = strings.Cut(text[1:], text[:1])
	}
	ends, err := parseEnd(when, now)
	// A second word is part of the time only if the first needs it: "tomorrow 9:00", "6 pm".
	if second, after := FirstWord(rest); err != nil || strings.EqualFold(second, "am") || strings.EqualFold(second, "pm") {
		if longer, longerErr := parseEnd(when+" "+second, now); longerErr == nil {
			ends, rest, err = longer, after, nil
		}
	}
	if err != nil {
		return "", Invalid("until", "%q is not a time to come, at most 7 days ahead; write it like 18:00, 3h or \"tomorrow 9:00\"", Clip(when, 40))
	}
	o.Ends = ends
	return strings.TrimSpace(rest), nil
}

// takeLastUntil reads a "--until TIME" that ends the prompt. Anything else that
// follows those letters belongs to the prompt, as in "git log --until v2".
func (o *RepeatOrder) takeLastUntil(now time.Time) {
	i := strings.LastIndex(o.Prompt, " "+untilFlag)
	if i < 0 || !o.Ends.IsZero() {
		return
	}
	var last RepeatOrder
	if rest, err := last.takeUntil(o.Prompt[i:], now); err == nil && rest == "" {
		o.Prompt, o.Ends = strings.TrimSpace(o.Prompt[:i]), last.Ends
	}
}

func parseEnd(text string, now time.Time) (time.Time, error) {
	if d, err := ParseDuration(text); err == nil {
		return now.Add(d.Std()), nil
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	s, err := calendar.Parse("at "+text, now.Location(), now)
	if err != nil || !s.Once() {
		return time.Time{}, errors.Join(errors.New("not one time"), err)
	}
	t, _ := s.Next(now)
	return t, nil
}
