package rules

import (
	"fmt"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// ChatLoop is a prompt that repeats inside one chat.
type ChatLoop struct {
	Prompt string `json:"prompt"`
	// Every is zero when the agent sets the pace.
	Every spec.Duration `json:"every,omitzero"`
	Ends  time.Time     `json:"ends"`
	// Ticks counts the ticks begun.
	Ticks int `json:"ticks"`
	// Next is when a tick is due. It is zero during one, and while paused.
	Next time.Time `json:"next,omitzero"`
	// Reason is the agent's, for the delay that it chose.
	Reason string `json:"reason,omitempty"`
	// Paused, if set, says why no tick will come.
	Paused string `json:"paused,omitempty"`

	// conditions are those under which the person started it. It pauses if they change.
	conditions Conditions
	// ticking is set while the running turn is a tick of this very loop.
	ticking bool
	// delay is what the agent chose with its tool during that tick.
	delay time.Duration
	// outage counts the ticks in a row that met one.
	outage loop.Outage
}

// Conditions are what a loop's prompt runs with. The values are only compared.
type Conditions struct {
	Model, Workspace, Folders, Skill string
	// Account is the one that the agent is signed in to. It is empty while that is not known.
	Account string
}

// difference names what differs between two sets of conditions, or returns "".
func (g Conditions) difference(now Conditions) string {
	switch {
	case g.Model != now.Model:
		return "the model changed"
	case g.Account != now.Account && g.Account != "" && now.Account != "":
		return "the agent's signed-in account changed"
	case g.Workspace != now.Workspace:
		return "the workspace changed"
	case g.Folders != now.Folders:
		return "the shared folders changed"
	case g.Skill != now.Skill:
		return "the skill's file changed"
	}
	return ""
}

// Cadence says in words how often it ticks.
func (l ChatLoop) Cadence() string {
	if l.Every == 0 {
		return "at the agent's pace"
	}
	return "every " + l.Every.String()
}

// Status says in a few words what it is doing.
func (l ChatLoop) Status(now time.Time) string {
	switch wait := l.Next.Sub(now).Round(time.Second); {
	case l.Paused != "":
		return "paused: " + l.Paused
	case l.Next.IsZero():
		return fmt.Sprintf("tick %d is running", l.Ticks)
	case wait <= 0:
		return "the next tick waits for this turn"
	default:
		return "next tick in " + spec.Duration(wait).String()
	}
}

// Describe tells all that a person may want to know of it.
func (l ChatLoop) Describe(now time.Time) string {
	return fmt.Sprintf("Loop %s: %s\n%s so far; %s. It ends %s.",
		l.Cadence(), text.Clip(l.Prompt, 200), text.Count(l.Ticks, "tick"), l.Status(now), l.ending(now))
}

func (l ChatLoop) ending(now time.Time) string {
	return fmt.Sprintf("%s (in %s)", l.Ends.In(now.Location()).Format("Mon Jan 2 15:04 MST"),
		spec.Duration(l.Ends.Sub(now).Round(time.Second)))
}
