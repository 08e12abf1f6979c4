package ops

import (
	"context"

	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/token"
)

// RoundState is how a round that a builder asked for stands.
type RoundState string

// The states.
const (
	RoundPassed  RoundState = "passed"
	RoundFailed  RoundState = "failed"
	RoundRunning RoundState = "running"
)

// AskedRound answers a builder that has asked for the round.
type AskedRound struct {
	State    RoundState `json:"state"`
	Feedback string     `json:"feedback"`
}

// AskRound runs the loop's round on the present files of a build, and words the result as the next build's prompt would.
func (o *Ops) AskRound(ctx context.Context, c token.Claim) (AskedRound, error) {
	h, err := o.find(Ref{Name: c.Loop})
	if err != nil {
		return AskedRound{}, err
	}
	feedback, over, err := o.engine.AskRound(ctx, h, c.Step)
	switch {
	case err != nil:
		return AskedRound{}, err
	case !over:
		return AskedRound{RoundRunning, "The checks are still running. To wait for them, change no file and ask again.\n"}, nil
	case feedback.Green && feedback.Doubted:
		return AskedRound{RoundPassed, "Every command check passes. They run again when your turn ends, with no server of yours.\n"}, nil
	case feedback.Green:
		return AskedRound{RoundPassed, "Every command check passes. This result stands if you change nothing more but your notes.\n"}, nil
	}
	text, err := prompt.Failure(feedback)
	return AskedRound{RoundFailed, text}, err
}
