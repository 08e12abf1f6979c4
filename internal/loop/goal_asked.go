package loop

import (
	"slices"

	"github.com/rondo/rondo/internal/fault"
)

// MaxAskedRounds is how often one build may ask for the round while files are hidden. Each
// answer tells a little of the hidden tests, and with many an agent could fit its work to them.
const MaxAskedRounds = 3

// MayAskForRound refuses a builder another round, after it has had so many.
func (l Loop) MayAskForRound(had int) error {
	switch {
	case len(l.Goal.Commands()) == 0:
		return fault.Refused("this loop has no command check to run")
	case len(l.Goal.Seal.Hidden) > 0 && had >= MaxAskedRounds:
		return fault.Refused("some tests are hidden, so a build can run the checks only %d times; they run again when your turn ends", had)
	}
	return nil
}

// Feedback is what a round has to say to a builder.
type Feedback struct {
	Green   bool
	Checks  []Check
	Failure Failure
	// Doubted says that the round runs again when the build ends, even on the same files.
	Doubted bool
}

// FeedbackOn judges the running round as the rules would, and changes nothing.
func (l Loop) FeedbackOn(e Finished) Feedback {
	t := &transition{Loop: l.clone()}
	m := goalTransition{t, t.Goal}
	if m.IsTask() {
		m.g.Task.Last = true // The builder is shown each new failure, also one that could wait for a later task.
	}
	green := m.score(*l.ActiveStep, m.excuse(e.Result, e.Tests), e.Tests)
	return Feedback{Green: green, Checks: m.g.Checks, Failure: m.g.Failure}
}

// PassedAtOnce reports whether every check of a round passed, and none needed a second try.
func (r Result) PassedAtOnce() bool {
	return r.SetupFailure == nil && !slices.ContainsFunc(r.Checks, func(c CheckResult) bool { return !c.Passed || c.Reran })
}
