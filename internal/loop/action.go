package loop

import (
	"time"

	"github.com/rondo/rondo/internal/next"
)

// Action is something that the rules want done. The engine stores the new
// state first, and acts after.
type Action interface{ isAction() }

// action marks a type as an Action.
type action struct{}

func (action) isAction() {}

type (
	// Begin runs the loop's ActiveStep.
	Begin struct{ action }
	// Cancel stops the loop's ActiveStep.
	Cancel struct{ action }
	// Keep writes a step into the history.
	Keep struct {
		action
		Record Record
	}
	// Say adds a line to the loop's events.
	Say struct {
		action
		Tone Tone
		Text string
	}
	// Notify tells the person, wherever they are. Kind and Title are by default
	// those of the loop's state.
	Notify struct {
		action
		Kind, Title, Text string
		Next              []next.Action
	}
	// MoveBranch points the loop's branch at its Commit.
	MoveBranch struct{ action }
	// Archive keeps a commit reachable under the loop's refs.
	Archive struct {
		action
		Name, Commit string
	}
	// Limit makes every loop of an agent wait. A zero Until lifts it.
	Limit struct {
		action
		Agent string
		Until time.Time
	}
	// Forget drops the loop's progress notes and lists of tests.
	Forget struct{ action }
	// Discard removes the loop's workspaces.
	Discard struct{ action }
)

// Tone says how a line of a loop's events should read.
type Tone string

// The tones.
const (
	Info Tone = "info"
	Good Tone = "good"
	Bad  Tone = "bad"
	Warn Tone = "warn"
)
