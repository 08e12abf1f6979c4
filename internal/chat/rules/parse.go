package rules

import (
	"errors"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// LoopVerb says what a /loop command asks for.
type LoopVerb string

// The verbs.
const (
	LoopStart LoopVerb = ""
	LoopList  LoopVerb = "list"
	LoopStop  LoopVerb = "stop"
	LoopHelp  LoopVerb = "help"
)

// LoopCommand is a /loop command.
type LoopCommand struct {
	Verb   LoopVerb
	Prompt string
	// Every is zero when the agent is to set the pace.
	Every spec.Duration
	Ends  time.Time
}

const (
	minInterval, maxInterval = 30 * time.Second, spec.Day
	// A forgotten loop ends after shortLife, or longLife if it ticks seldom.
	shortLife, longLife = 12 * time.Hour, 7 * spec.Day
)

// FirstWord splits text at its first white space, and trims both parts.
func FirstWord(s string) (word, rest string) {
	s = strings.TrimSpace(s)
	if i := strings.IndexFunc(s, unicode.IsSpace); i >= 0 {
		return s[:i], strings.TrimSpace(s[i:])
	}
	return s, ""
}

// ParseLoop reads what follows "/loop". Clock times are in the zone of now.
func ParseLoop(s string, now time.Time) (o LoopCommand, err error) {
	if verb, err := parseVerb(s); err != nil || verb != LoopStart {
		return LoopCommand{Verb: verb}, err
	}
	if err := spec.CheckLength("prompt", s, spec.MaxText); err != nil {
		return o, err
	}
	o.Prompt, err = o.takeUntil(s, now)
	if err != nil {
		return o, err
	}
	every, rest, err := takeInterval(o.Prompt)
	if err != nil {
		return o, fault.Invalid("interval", "%v", err)
	}
	o.Every = spec.Duration(every)
	o.Prompt, err = o.takeUntil(rest, now)
	if err != nil {
		return o, err
	}
	o.takeLastUntil(now)

	switch first, _ := FirstWord(o.Prompt); {
	case first == "":
		return o, fault.Invalid("prompt", "say what to repeat, as in /loop 5m is CI green yet?")
	case strings.EqualFold(first, "/loop"):
		return o, fault.Invalid("prompt", "a loop cannot start a /loop")
	case o.Ends.IsZero() && o.Every.Std() > time.Hour:
		o.Ends = now.Add(longLife)
	case o.Ends.IsZero():
		o.Ends = now.Add(shortLife)
	case !o.Ends.After(now), o.Ends.After(now.Add(longLife)):
		return o, fault.Invalid("until", "must be in the future, and at most 7 days ahead")
	}
	return o, nil
}

// verbShape matches a word that is about the loop itself, as in "stop" or "stop the loop".
var verbShape = regexp.MustCompile(`^-*(\w*)(?:\s+(?:the|this|it|all|loops?|now|please))*[.!?]*$`)

// parseVerb returns LoopStart for a prompt. Any word that a person might try
// for a verb is one, or it would replace the loop that they are asking about.
func parseVerb(s string) (LoopVerb, error) {
	m := verbShape.FindStringSubmatch(strings.ToLower(strings.TrimSpace(s)))
	if m == nil {
		return LoopStart, nil
	}
	switch m[1] {
	case "list", "ls", "status", "state", "show", "info":
		return LoopList, nil
	case "stop", "cancel", "end", "off", "quit", "exit", "kill", "abort", "clear", "delete", "remove", "rm":
		return LoopStop, nil
	case "help", "h", "usage", "":
		return LoopHelp, nil
	case "pause", "resume", "start", "restart", "on", "edit":
		return LoopHelp, fault.Invalid("", "there is no /loop %s; end the loop with /loop stop, or start another with /loop 5m PROMPT", m[1])
	}
	return LoopStart, nil
}

const untilFlag = "--until"

// takeUntil reads "--until TIME" if text starts with it, and returns the rest.
func (o *LoopCommand) takeUntil(s string, now time.Time) (string, error) {
	s = strings.TrimSpace(s)
	if word, _ := FirstWord(s); word != untilFlag && !strings.HasPrefix(word, untilFlag+"=") {
		return s, nil
	}
	s = strings.TrimLeft(s[len(untilFlag):], "= \t")
	when, rest := FirstWord(s)
	if strings.HasPrefix(s, `"`) || strings.HasPrefix(s, "'") {
		when, rest, _ = strings.Cut(s[1:], s[:1])
	}
	ends, err := parseEnd(when, now)
	// A second word is part of the time only if the first needs it: "tomorrow 9:00", "6 pm".
	if second, after := FirstWord(rest); err != nil || strings.EqualFold(second, "am") || strings.EqualFold(second, "pm") {
		if longer, longerErr := parseEnd(when+" "+second, now); longerErr == nil {
			ends, rest, err = longer, after, nil
		}
	}
	if err != nil {
		return "", fault.Invalid("until", "%q is not a time to come, at most 7 days ahead; write it like 18:00, 3h or \"tomorrow 9:00\"",
			text.Clip(when, 40))
	}
	o.Ends = ends
	return strings.TrimSpace(rest), nil
}

// takeLastUntil reads a "--until TIME" that ends the prompt. Anything else that
// follows those letters belongs to the prompt, as in "git log --until v2".
func (o *LoopCommand) takeLastUntil(now time.Time) {
	i := strings.LastIndex(o.Prompt, " "+untilFlag)
	if i < 0 || !o.Ends.IsZero() {
		return
	}
	var last LoopCommand
	if rest, err := last.takeUntil(o.Prompt[i:], now); err == nil && rest == "" {
		o.Prompt, o.Ends = strings.TrimSpace(o.Prompt[:i]), last.Ends
	}
}

func parseEnd(s string, now time.Time) (time.Time, error) {
	if d, err := spec.ParseDuration(s); err == nil {
		return now.Add(d.Std()), nil
	}
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t, nil
	}
	schedule, err := calendar.Parse("at "+s, now.Location(), now)
	if err != nil || !schedule.Once() || schedule.Chosen() != "" {
		return time.Time{}, errors.Join(errors.New("not one time"), err)
	}
	t, _ := schedule.Next(now)
	return t, nil
}
