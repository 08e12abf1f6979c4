package runner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// DefaultSilence is how long an agent may show no sign of life with no tool open.
const DefaultSilence = 10 * time.Minute

// TurnOptions is one prompt, with its limits. Only Prompt is needed.
type TurnOptions struct {
	Prompt string
	// Instructions are the person's, which the prompt quotes. If they call on a skill, it is expanded.
	Instructions string
	// Number is the iteration or run, which a cmd: agent is told.
	Number int
	// Time is zero for no limit.
	Time time.Duration
	// Silence is zero for the default, which cmd: agents are not held to.
	Silence time.Duration
	// Budget is what is left to spend; a zero field has no limit.
	Budget        spec.Usage
	AllowOverage  bool
	LimitPatterns []string
	// Ask passes to a person the requests that the permission does not cover. Without it such
	// a request is refused, and a question or a plan ends the turn as asked.
	Ask agent.Handler
}

// Run sends a prompt and waits for the turn to end; turns must not overlap.
// Cancelling ctx ends it as stopped, whatever the agent answers. The sink gets
// the prompt first. Entries, requests and the result have their secrets masked.
func (s *Session) Run(ctx context.Context, t TurnOptions, sink transcript.Sink) loop.Result {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if s.toolsVisible {
		t.Silence = cmp.Or(t.Silence, DefaultSilence)
	}
	watchdog := startWatchdog(t, cancel)
	defer watchdog.stop()
	requests := &requestHandler{session: s, person: t.Ask, watchdog: watchdog}
	stream := s.masker.Stream(sink)
	defer stream.Flush()
	closed := s.accounts.Watch()

	s.number = t.Number
	in := agent.TurnInput{
		Prompt: t.Prompt, AllowOverage: t.AllowOverage, LimitPatterns: t.LimitPatterns,
		Alive: watchdog.alive, Outage: watchdog.retrying, Ask: requests.answer,
		Sink: func(e transcript.Entry) {
			watchdog.observe(e)
			showWatcher(closed, e)
			stream.Write(e)
		},
	}
	if err := s.addSkill(ctx, &in, t.Instructions); err != nil {
		return s.masker.Result(agent.ResultOf(err))
	}
	stream.Write(transcript.Entry{At: time.Now(), Kind: transcript.Prompt, Text: in.Prompt})
	r := requests.addToResult(s.agent.Turn(ctx, in))
	r.Closed = closed.Found()

	if cause := context.Cause(ctx); cause != nil {
		r.End = loop.EndStopped
		r.Error = "stopped"
		r.Question = ""
		r.ResetAt = time.Time{}
		if limit, ok := errors.AsType[*agent.Failure](cause); ok {
			r.End, r.Error = limit.End, limit.Message
		}
	}
	return s.masker.Result(watchdog.blameOutage(r))
}
