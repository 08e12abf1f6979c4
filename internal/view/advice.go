// Package view holds what faces show of a loop: the wording of its state, and
// of what a person can do next.
package view

import (
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// Of returns what faces show of a loop.
func Of(l loop.Loop) loop.View { return Held(l, "") }

// Held is Of for a loop that may be queued, with what it waits for.
func Held(l loop.Loop, hold loop.Hold) loop.View {
	v := l.View()
	if hold != "" {
		v.Hold, v.Cause = hold, WaitsFor(hold)
	}
	v.Detail = WithCommands(v.Cause, v.Next)
	if l.Goal != nil && (l.State == loop.Review || l.State == loop.Done) {
		v.Digest = Digest(l)
	}
	if v.Evidence != nil {
		v.Evidence.Lines = EvidenceLines(l)
	}
	return v
}

// Command is the line that a person types for an action.
func Command(a next.Action) string {
	words := append(text.Filled("rondo", string(a.Kind), a.Target), a.Args...)
	for _, option := range a.Options {
		words = append(words, text.Filled("--"+option.Key, option.Value)...)
	}
	return strings.Join(words, " ")
}

// WithCommands follows a cause with what to type.
func WithCommands(cause string, actions []next.Action) string {
	return advise(cause, actions, func(a next.Action) string { return a.Purpose + " with `" + Command(a) + "`." })
}

// tools names the tool with which an agent does an action, if it has one.
var tools = map[next.Kind]string{
	next.List: "list_loops", next.Run: "run_loop", next.Pause: "pause_loop", next.Resume: "resume_loop",
	next.Edit: "update_loop", next.Remove: "delete_loop",
}

// WithTools follows a cause with what an agent can do, or can ask the person to.
func WithTools(cause string, actions []next.Action) string {
	return advise(cause, actions, func(a next.Action) string {
		if tool, ok := tools[a.Kind]; ok {
			return a.Purpose + " with the tool " + tool + "."
		}
		return a.Purpose + ", which only the person can do."
	})
}

func advise(cause string, actions []next.Action, word func(next.Action) string) string {
	if len(actions) == 0 {
		return cause
	}
	cause = strings.TrimSpace(cause)
	if cause != "" && !strings.ContainsAny(cause[len(cause)-1:], ".!?") {
		cause += "."
	}
	sentences := text.Filled(cause)
	for _, a := range actions {
		sentences = append(sentences, word(a))
	}
	return strings.Join(sentences, " ")
}
