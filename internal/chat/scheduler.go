package chat

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/loop"
)

// maxSleep bounds each sleep. Timers stand still while a laptop is shut, so the
// wall clock must be read again soon after it opens.
const maxSleep = 30 * time.Second

// scheduler runs one chat's rules against the clock. It knows nothing of agents.
type scheduler struct {
	// now is the wall clock, in the person's zone.
	now func() time.Time
	// answer takes one turn, and returns soon after its context ends.
	answer func(context.Context, rules.Message) loop.Result
	// conditions returns what a prompt would run with now.
	conditions func(prompt string) rules.Conditions
	say        func(loop.Tone, string)
	// changed follows each event, once the new state can be read.
	changed func(before, after rules.State)

	// state is replaced whole, so readers need no lock.
	state atomic.Pointer[rules.State]
	turns sync.WaitGroup

	// mu lets one event at a time through, and guards the fields below.
	mu    sync.Mutex
	timer *time.Timer
	// turn ends with the latest turn.
	turn   context.Context
	cancel context.CancelFunc
}

func (s *scheduler) current() rules.State {
	if t := s.state.Load(); t != nil {
		return *t
	}
	return rules.State{}
}

// apply is the one way in which a chat's turn, queue and loop change.
func (s *scheduler) apply(event rules.Event) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var conditions rules.Conditions
	before := s.current()
	if before.Loop != nil {
		conditions = s.conditions(before.Loop.Prompt)
	}
	now := s.now()
	after, actions, err := before.Next(now, conditions, event)
	if err != nil {
		return err
	}
	for _, action := range actions {
		switch a := action.(type) {
		case loop.Say:
			s.say(a.Tone, a.Text)
		case loop.Cancel:
			s.cancel()
		case loop.Begin:
			s.begin(*after.Turn)
		}
	}
	if s.timer != nil {
		s.timer.Stop()
	}
	if at := after.WakeAt(); !at.IsZero() {
		s.timer = time.AfterFunc(min(at.Sub(now), maxSleep), func() { s.mustApply(rules.Wake{}) })
	}
	// Whoever sees the chat at rest finds all that was said in its transcript.
	s.state.Store(&after)
	s.changed(before, after)
	return nil
}

// mustApply applies an event that the rules never refuse.
func (s *scheduler) mustApply(event rules.Event) { _ = s.apply(event) }

func (s *scheduler) begin(m rules.Message) {
	ctx, cancel := context.WithCancel(context.Background())
	s.turn, s.cancel = ctx, cancel
	s.turns.Go(func() {
		result := s.answer(ctx, m)
		cancel()
		s.mustApply(rules.Answered{Result: result})
	})
}

// turnContext returns a context that ends with the latest turn, or nil if there has been none.
func (s *scheduler) turnContext() context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turn
}

// stopAndWait clears the loop and the queue, and returns once the turn has ended.
func (s *scheduler) stopAndWait(why string) {
	s.mustApply(rules.Close{Why: why})
	s.turns.Wait()
}
