package chat

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// maxNap bounds each sleep. Timers stand still while a laptop is shut, so the
// wall clock must be read again soon after it opens.
const maxNap = 30 * time.Second

// pacer runs one chat's rules against the clock. It knows nothing of agents.
type pacer struct {
	// now is the wall clock, in the person's zone.
	now func() time.Time
	// answer takes one turn, and returns soon after its context ends.
	answer func(context.Context, loop.Message) loop.Result
	// ground says what a prompt would run on now.
	ground  func(prompt string) loop.Ground
	say     func(loop.Tone, string)
	changed func()

	// state is replaced whole, so readers need no lock.
	state atomic.Pointer[loop.Talk]
	turns sync.WaitGroup

	// mu lets one event at a time through, and guards the fields below.
	mu     sync.Mutex
	timer  *time.Timer
	cancel context.CancelFunc
}

func (p *pacer) talk() loop.Talk {
	if t := p.state.Load(); t != nil {
		return *t
	}
	return loop.Talk{}
}

// apply is the one way in which a chat's turn, queue and loop change.
func (p *pacer) apply(event loop.Event) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var ground loop.Ground
	before := p.talk()
	if before.Loop != nil {
		ground = p.ground(before.Loop.Prompt)
	}
	now := p.now()
	after, actions, err := before.Next(now, ground, event)
	if err != nil {
		return err
	}
	for _, action := range actions {
		switch a := action.(type) {
		case loop.Say:
			p.say(a.Tone, a.Text)
		case loop.Cancel:
			p.cancel()
		case loop.Begin:
			p.begin(*after.Turn)
		}
	}
	if p.timer != nil {
		p.timer.Stop()
	}
	if at := after.WakeAt(); !at.IsZero() {
		p.timer = time.AfterFunc(min(at.Sub(now), maxNap), func() { p.hear(loop.Wake{}) })
	}
	// Whoever sees the chat at rest finds all that was said in its transcript.
	p.state.Store(&after)
	p.changed()
	return nil
}

// hear applies an event that the rules never refuse.
func (p *pacer) hear(event loop.Event) { _ = p.apply(event) }

func (p *pacer) begin(m loop.Message) {
	ctx, cancel := context.WithCancel(context.Background())
	p.cancel = cancel
	p.turns.Go(func() {
		defer cancel()
		p.hear(loop.Answered{Result: p.answer(ctx, m)})
	})
}

// halt clears the loop and the queue, and returns once the turn has ended.
func (p *pacer) halt(why string) {
	p.hear(loop.EndLoop{Why: why})
	p.hear(loop.Stop{})
	p.turns.Wait()
}
