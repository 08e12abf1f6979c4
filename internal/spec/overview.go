package spec

import (
	"strings"

	"github.com/rondo/rondo/internal/text"
)

// Overview lists the settings that say most about how a loop runs.
func (s Spec) Overview() []text.Fact {
	caps, _ := s.Left(Usage{})
	memory, limits := "", text.Facts(text.Count(s.MaxIterations, "iteration"), s.BuildTime.String()+" a build", caps.Words())
	switch {
	case s.Guards():
		limits = ""
	case s.Kind == KindScheduled:
		memory, limits = "on", text.Facts(s.RunTime.String()+" a run", caps.Words())
		if s.NoMemory {
			memory = "off"
		}
	}
	skips := ""
	if s.IfChanged {
		skips = "when the branch has not moved"
	}
	return []text.Fact{
		{Name: "Agent", Value: s.Who()},
		{Name: "Fallback", Value: text.Clip(strings.Join(s.Fallback, ", "), 120)},
		{Name: "Permission", Value: string(s.Permission)},
		{Name: "With", Value: strings.Join(s.With, ", "), Code: true},
		{Name: "From", Value: s.From, Code: true},
		{Name: "Pool", Value: s.Pool},
		{Name: "Gate", Value: s.If, Code: true},
		{Name: "Skipped", Value: skips},
		{Name: "Setup", Value: strings.Join(s.Setup, "; "), Code: true},
		{Name: "Destination", Value: s.Destination, Code: true},
		{Name: "Lands", Value: map[string]string{"pr": "in a pull request", "branch": "on a branch for each run"}[s.Land]},
		{Name: "Memory", Value: memory},
		{Name: "Limits", Value: limits},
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
func (p Profile) Who() string { return text.Facts(text.Clip(p.Agent, 40), p.Model, p.Effort) }
