package stdio

import (
	"context"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

// Finish records the agent's final event; a nil failure is success.
func (t *Collector) Finish(f *agent.Failure) {
	t.finish.Do(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if !t.gaveUp {
			t.failure = f
		}
		close(t.done)
	})
}

func (t *Collector) finished() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// MayBeEmpty lets the turn succeed with no text and no tool call.
func (t *Collector) MayBeEmpty() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.acted = true
}

// GiveUp interrupts the turn, and ends it with this failure whatever the agent
// then answers. It is for what no retry of the agent's can mend.
func (t *Collector) GiveUp(f *agent.Failure) { t.giveUp(f, "") }

func (t *Collector) giveUp(f *agent.Failure, question string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() == nil {
		t.failure = f
		t.question = question
		t.gaveUp = true
		t.cancel()
	}
}

// Run is one whole turn of an agent that stays alive between turns. It calls
// interrupt only once send has returned.
func (c *Child) Run(ctx context.Context, spec agent.TurnInput, send func(*Collector), interrupt func()) loop.Result {
	r := agent.ResultOf(context.Canceled)
	if ctx.Err() == nil {
		t := c.Begin(ctx, spec)
		if strings.HasPrefix(spec.Prompt, "/") {
			t.MayBeEmpty() // some slash commands have nothing to say
		}
		sent := make(chan struct{})
		c.Go(func() {
			defer close(sent)
			send(t)
		})
		r = c.Wait(ctx, t, func() {
			<-sent
			interrupt()
		})
	}
	r.Session = c.Info().ID
	return r
}

// Wait waits for the turn to end, and returns its result. If the turn is cut
// short, it calls interrupt, and kills an agent that does not then finish.
func (c *Child) Wait(ctx context.Context, t *Collector, interrupt func()) loop.Result {
	defer t.cancel()
	c.cutShort.Store(true)
	select {
	case <-t.done:
		c.cutShort.Store(false)
	case <-c.gone:
	case <-t.ctx.Done():
		// Both are awaited: an interrupt that was still to be sent would stop the next turn.
		over := make(chan struct{})
		c.Go(func() {
			defer close(over)
			interrupt()
			select {
			case <-t.done:
			case <-c.gone:
			}
		})
		select {
		case <-over:
		case <-c.gone:
		case <-time.After(interruptGrace):
			c.Kill()
		}
	}
	stopped := ctx.Err() != nil || c.closed.Load() && !t.finished()
	if c.Ended() && c.onExit != nil {
		t.Finish(c.onExit())
	} else if c.Ended() {
		t.Finish(c.Crash(t.spec.LimitPatterns))
	}
	return t.result(stopped)
}

func (t *Collector) result(stopped bool) loop.Result {
	reply := t.Reply()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, id := range t.tools {
		t.emit(transcript.Entry{Kind: transcript.ToolEnd, ID: id, Text: "unfinished", Failed: true})
	}
	t.over = true

	r := loop.Result{End: loop.EndFinished}
	switch {
	case stopped:
		r = agent.ResultOf(context.Canceled)
	case t.failure != nil:
		r = agent.ResultOf(t.failure)
		r.Question = t.question
	case !t.acted:
		r.End, r.Error = loop.EndFailed, "the agent ended its turn with no text and no tool call"
	}
	r.Reply, r.Usage = reply, t.usage
	return r
}
