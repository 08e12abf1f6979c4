package loop

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// The terminal and the browser both take their wording from here, so that one thing has one name.

// Filled returns the texts that are not empty.
func Filled(texts ...string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
}

// Facts puts on one line those that there are.
func Facts(facts ...string) string { return strings.Join(Filled(facts...), " · ") }

// Fact is one line of a table about a loop. Faces leave out one with no value.
type Fact struct {
	Name, Value string
	// Code is set if the value is something that a person would type.
	Code bool
}

// Overview lists the settings that say most about how a loop runs.
func (s Spec) Overview() []Fact {
	caps, _ := s.Left(Usage{})
	memory, limits := "", Facts(Count(s.MaxIterations, "iteration"), s.BuildTime.String()+" a build", caps.Words())
	switch {
	case s.Guards():
		limits = ""
	case s.Kind == KindScheduled:
		if memory, limits = "on", Facts(s.RunTime.String()+" a run", caps.Words()); s.NoMemory {
			memory = "off"
		}
	}
	skips := ""
	if s.IfChanged {
		skips = "when the branch has not moved"
	}
	return []Fact{
		{"Agent", s.Who(), false}, {"Permission", string(s.Permission), false}, {"From", s.From, true}, {"Pool", s.Pool, false},
		{"Gate", s.If, true}, {"Skipped", skips, false}, {"Setup", strings.Join(s.Setup, "; "), true},
		{"Destination", s.Destination, true}, {"Memory", memory, false}, {"Limits", limits, false},
	}
}

// TextTitle says what a loop's text is for. A guard hands it to its repairs.
func (s Spec) TextTitle() string {
	switch {
	case s.Guards():
		return "Goal of a repair"
	case s.Kind == KindScheduled:
		return "Instructions"
	}
	return "Goal"
}

// Who names the agent, with its model and effort.
func (p Profile) Who() string { return Facts(Clip(p.Agent, 40), p.Model, p.Effort) }

// Position says how far a loop has come.
func (v View) Position() string {
	n := v.Iteration
	switch {
	case v.Step == nil:
	case v.Kind == KindScheduled:
		n = v.Step.Number
	case max(n, v.Step.Number) == 0:
		return "Starting"
	default:
		n = max(n, v.Step.Number)
	}
	if v.Kind == KindScheduled {
		return fmt.Sprintf("Run %d", n)
	}
	return fmt.Sprintf("Iteration %d/%d", n, v.MaxIterations)
}

// Upcoming says when a scheduled loop runs next.
func (v View) Upcoming() string {
	switch {
	case v.State == Paused:
		return "none, while it is paused"
	case v.NextRun.IsZero():
		return "only when started by hand"
	}
	return Moment(v.NextRun, v.TZ)
}

// Title says in a few words why a scheduled loop speaks.
func (a Alert) Title() string {
	return map[AlertKind]string{
		AlertFailed: "A run failed", AlertAttention: "A run wants your attention", AlertPaused: "It paused itself",
		AlertMissed: "Runs were missed", AlertMemory: "Its memory was not saved",
	}[a.Kind]
}

// Took says how long a run took, or has taken so far.
func (r Run) Took(now time.Time) string {
	switch {
	case !r.Real():
		return ""
	case r.EndedAt.IsZero():
		return Roughly(now.Sub(r.StartedAt))
	}
	return Roughly(r.EndedAt.Sub(r.StartedAt))
}

// Source names the branch and the commit that a run started from, if it got that far.
func (r Run) Source() string {
	if r.Base == "" {
		return ""
	}
	return fmt.Sprintf("%s at %.10s", r.From, r.Base)
}
