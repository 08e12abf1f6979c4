package web

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rondo/rondo/internal/loop"
)

// link is the address of a loop, or of something under it.
func link(v loop.View, rest ...string) string { return path.Join("/loops", v.ID, path.Join(rest...)) }

func projectLink(dir string) string { return "/project?project=" + url.QueryEscape(dir) }

func newLink(kind loop.Kind, dir string) string {
	return "/new?" + url.Values{"kind": {string(kind)}, "project": {dir}}.Encode()
}

var kindNames = map[loop.Kind]string{loop.KindGoal: "Goal loop", loop.KindPipeline: "Pipeline", loop.KindScheduled: "Scheduled loop"}

// standing is a loop's state in words, and for a running one what it is doing.
func standing(v loop.View) string {
	switch {
	case v.Pausing:
		return "Halting after this step"
	case v.Step != nil && (v.State == loop.Running || v.Kind == loop.KindScheduled):
		return v.Step.Purpose.Doing()
	case v.Alert != nil:
		return alertTitles[v.Alert.Kind]
	case v.State == loop.Active && !v.NextRun.IsZero():
		return "Next run " + relative(v.NextRun)
	case v.State == loop.Active:
		return "Runs when you ask"
	}
	return v.Standing()
}

func iterationWords(v loop.View) string {
	n := v.Iteration
	if v.Step != nil {
		n = max(n, v.Step.Number)
	}
	return fmt.Sprintf("Iteration %d/%d", n, v.MaxIterations)
}

func joinFacts(facts ...string) string { return strings.Join(filled(facts), " · ") }

func profileWords(p loop.Profile) string {
	return joinFacts(loop.Clip(p.Agent, 40), p.Model, p.Effort)
}

// withoutCommands drops the closing sentences that say what to type, where a button does it.
func withoutCommands(detail string) string {
	for {
		start := max(strings.LastIndex(detail, ". "), strings.LastIndex(detail, "? "), strings.LastIndex(detail, "; "))
		if start < 0 || !strings.Contains(detail[start:], "`rondo ") {
			return detail
		}
		detail = detail[:start] + either(detail[start] == '?', "?", ".")
	}
}

// relative says how far off a time is, in its largest unit.
func relative(t time.Time) string {
	d, format := time.Since(t), "%d%s ago"
	if d < 0 {
		d, format = time.Minute-d, "in %d%s"
	}
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf(format, d/time.Minute, "m")
	case d < 48*time.Hour:
		return fmt.Sprintf(format, d/time.Hour, "h")
	}
	return fmt.Sprintf(format, d/(24*time.Hour), "d")
}

func capital(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(r)) + text[size:]
}

// fieldOf names the field of a form that an error is about.
func fieldOf(err error) string {
	if refusal, ok := errors.AsType[*loop.Error](err); ok {
		return refusal.Field
	}
	return ""
}

// either picks one of two values, where a template has no room for an if.
func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func checkWords(v loop.View) string {
	pass := checksOf(v, func(c loop.CheckView) bool { return c.Status == loop.Passed })
	if len(pass) == len(v.Checks) {
		return "Every check passes"
	}
	return fmt.Sprintf("%d of %d checks pass", len(pass), len(checksOf(v, isAccepted)))
}

// gist is the line under a loop's name in a list.
func gist(v loop.View) string {
	var more string
	switch {
	case v.Alert != nil:
		return plain(withoutCommands(v.Alert.Text))
	case v.State == loop.Active && v.Step == nil:
		return capital(v.ScheduleWords)
	case v.Question != "":
		more = v.Question
	case v.State == loop.Running:
		more = iterationWords(v)
	case v.State == loop.Review:
		more = checkWords(v)
	case v.State == loop.Halted && !v.Reason.AsksPerson(), v.State == loop.Paused:
		more = withoutCommands(v.Detail)
	}
	return joinFacts(standing(v), plain(more))
}
