package engine

import (
	"context"
	"crypto/rand"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

// A builder can ask for the loop's round during its turn. That round is no step of the loop, and
// nothing of it is stored. If the build ends on the same files, it answers for the round that follows.

// askPatience is how long a call waits for the round. Agents give up on a tool after as little as a minute.
const askPatience = 50 * time.Second

// askedRounds is what the agent of the latest build has asked for.
type askedRounds struct {
	mu sync.Mutex
	// build is the ID of that step. No round starts once it has ended.
	build string
	ended bool
	count int
	// failedOn holds the trees on which a round did not pass at once.
	failedOn map[string]bool
	latest   *askedRound
}

// askedRound is one of them.
type askedRound struct {
	job  steps.Job
	step step.Step
	// doubted is set if the result may not stand. An agent could otherwise ask again and
	// again until a flaky test passes, or start by hand a server that the checks need.
	doubted bool
	// answered is set once the agent has had the result.
	answered bool

	done   chan struct{}
	result loop.Result
}

// AskRound runs the round on the present files of a running build, or goes on waiting for the
// one that an earlier call started. It reports false if the round is still running.
func (e *Engine) AskRound(ctx context.Context, h *Handle, build string) (_ loop.Feedback, over bool, err error) {
	h.mu.Lock()
	j := e.job(h, h.Loop(), false)
	h.mu.Unlock()
	round, err := e.roundFor(ctx, h, j, build)
	if err != nil {
		return loop.Feedback{}, false, err
	}
	select {
	case <-round.done:
	case <-time.After(askPatience):
		return loop.Feedback{}, false, nil
	case <-ctx.Done():
		return loop.Feedback{}, false, ctx.Err()
	}
	h.asked.mu.Lock()
	round.answered = true
	h.asked.mu.Unlock()
	feedback, err := round.job.Feedback(ctx, round.result)
	feedback.Doubted = round.doubted || round.result.MayServe
	return feedback, true, err
}

// roundFor returns the round that a call is to wait for, and starts it if need be.
func (e *Engine) roundFor(ctx context.Context, h *Handle, j steps.Job, build string) (*askedRound, error) {
	a := &h.asked
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.build != build || a.ended || j.ActiveStep == nil || j.ActiveStep.ID != build {
		return nil, fault.Refused("this build has ended")
	}
	snapshot, err := e.executor.Snapshot(ctx, j.StepID())
	if err != nil {
		return nil, err
	}
	if last := a.latest; last != nil && !last.answered && last.job.Goal.Tree == snapshot.Tree {
		return last, nil
	}
	if err := j.MayAskForRound(a.count); err != nil {
		return nil, err
	}
	// The ID is random because a worker may still have one that an earlier server sent.
	j, s, err := j.AskedRound(ctx, build+"-check-"+rand.Text()[:8], snapshot)
	if err != nil {
		return nil, err
	}
	e.dropAskedRound(a)
	log, err := transcript.Open(e.machine.LogPath(j.ID, j.ActiveStep.ID))
	if err != nil {
		return nil, err
	}
	round := &askedRound{job: j, step: s, doubted: a.failedOn[snapshot.Tree] || snapshot.MayServe, done: make(chan struct{})}
	a.latest = round
	a.count++
	e.tasks.Go(func() {
		defer close(round.done)
		h.observe(transcript.Entry{Kind: transcript.Tool, Text: "rondo check"})
		defer h.observe(transcript.Entry{Kind: transcript.ToolEnd})
		defer func() { logFailure("write a transcript", j.Loop, log.Close()) }()
		failed := func(cause error) { round.result = loop.Result{End: loop.EndSetup, Error: cause.Error()} }
		defer panics.Catch(failed)
		var err error
		round.result, err = e.executor.Run(e.ctx, s, log.Write)
		if err != nil {
			failed(err)
		}
	})
	return round, nil
}

// dropAskedRound ends the latest round and forgets it, apart from whether it failed. It needs the lock.
func (e *Engine) dropAskedRound(a *askedRounds) {
	round := a.latest
	if round == nil {
		return
	}
	select {
	case <-round.done:
	default:
		e.executor.Cancel(round.step.ID)
		<-round.done
	}
	if round.result.End == loop.EndFinished && !round.result.PassedAtOnce() {
		a.failedOn[round.job.Goal.Tree] = true
	}
	_ = os.Remove(e.machine.LogPath(round.job.ID, round.job.ActiveStep.ID))
	a.latest = nil
}

// allowAskedRounds lets the agent of a build ask for rounds. The function that it returns is given the tree that the
// build ended on. It waits for a round on that tree, unless ctx ends first, and stops any other.
func (e *Engine) allowAskedRounds(ctx context.Context, h *Handle, build string) (end func(tree string)) {
	a := &h.asked
	a.mu.Lock()
	defer a.mu.Unlock()
	e.dropAskedRound(a)
	a.build = build
	a.ended = false
	a.count = 0
	a.failedOn = map[string]bool{}
	return func(tree string) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.ended = true
		if round := a.latest; round != nil && round.job.Goal.Tree == tree && !round.doubted {
			select {
			case <-round.done:
				return
			case <-ctx.Done():
			}
		}
		e.dropAskedRound(a)
	}
}

// takeAskedRound returns the result of the round that the last build asked for, if the step would only
// repeat it. That round's transcript becomes the step's.
func (e *Engine) takeAskedRound(h *Handle, j steps.Job, s step.Step) (loop.Result, bool) {
	a := &h.asked
	a.mu.Lock()
	defer a.mu.Unlock()
	defer e.dropAskedRound(a)
	round := a.latest
	if round == nil || j.ActiveStep.Kind != loop.StepRound || round.result.End != loop.EndFinished || round.result.MayServe ||
		round.job.Goal.Tree != j.Goal.Tree || !reflect.DeepEqual(roundSettings(round.step), roundSettings(s)) {
		return loop.Result{}, false
	}
	_ = os.Rename(e.machine.LogPath(j.ID, round.job.ActiveStep.ID), e.machine.LogPath(j.ID, j.ActiveStep.ID))
	result := round.result
	result.Reused = true
	return result, true
}

// forgetAskedRound is for a loop that comes to rest. By the time that it goes on, the person may have mended the machine.
func (e *Engine) forgetAskedRound(h *Handle) {
	h.asked.mu.Lock()
	defer h.asked.mu.Unlock()
	e.dropAskedRound(&h.asked)
}

// roundSettings returns a round without what tells it from another that does the same on the same files.
// It removes fields and does not pick them, so that a field which is added later has to match too.
func roundSettings(s step.Step) step.Step {
	r := *s.Round
	r.Clean = true
	r.AskedBy = ""
	s.Round = &r
	s.ID = ""
	s.Token = ""
	s.Commit = ""
	return s
}
