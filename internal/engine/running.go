package engine

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

// runningStep lasts from the event that begins a step to the one that ends it.
type runningStep struct {
	stop func()
	done chan struct{}
}

func (r *runningStep) cancel() {
	if r != nil {
		r.stop()
	}
}

func (r *runningStep) wait() {
	if r != nil {
		<-r.done
	}
}

// launch starts the step that the rules have ordered. The handle must be locked.
func (e *Engine) launch(h *Handle, l loop.Loop, rejoin bool) {
	// A destination must not stay up until the next server starts.
	if e.ctx.Err() != nil && l.ActiveStep.Kind != loop.StepRelease {
		return // It is stored, so the next server takes it up.
	}
	j := e.job(h, l, rejoin)
	kind, refusal := steps.Of(l.ActiveStep.Kind)
	if rejoin {
		logFailure("clean up after a step", l, kind.CleanUp(context.WithoutCancel(e.ctx), j))
	} else if refusal == nil {
		refusal = e.requireSettings()
	}
	ctx, cancel := context.WithCancel(e.ctx)
	running := &runningStep{stop: cancel, done: make(chan struct{})}
	var perform func() loop.Event
	switch {
	case refusal != nil:
		perform = func() loop.Event { return j.Ended(loop.EndSetup, refusal) }
	case l.ActiveStep.Kind.OnServer():
		perform = func() loop.Event { return kind.Run(ctx, j) }
	default:
		perform = func() loop.Event { return e.execute(ctx, h, kind, j) }
		running.stop = func() {
			cancel()
			e.executor.Cancel(j.StepID())
		}
	}
	h.running = running
	if l.ActiveStep.Stopped {
		running.stop()
	}
	h.live.Store(nil)
	e.tasks.Go(func() {
		defer close(running.done)
		defer cancel()
		e.deliver(h, j, failOnPanic(h, j, perform))
	})
}

// requireSettings refuses to start anything while config.yaml has never been read. It
// may hold a budget, or name an env_file that agents must not see.
func (e *Engine) requireSettings() error {
	if err := e.machine.Config.Unread(); err != nil {
		return fault.Refused("nothing starts until the settings are mended: %v", err)
	}
	return nil
}

func (e *Engine) job(h *Handle, l loop.Loop, rejoin bool) steps.Job {
	if l.Scheduled != nil && l.Scheduled.ActiveRun != nil {
		l.Spec = l.Scheduled.ActiveRun.Spec // An edit counts from the next run.
	}
	return steps.Job{
		Loop:        l,
		Machine:     e.machine,
		CallerEnv:   h.callerEnv,
		Rejoin:      rejoin,
		Destination: &h.destination,
		FlushBranch: func() { e.flushBranch(h) },
		Spawner:     e.spawner,

		AwaitLandingTurn: func(ctx context.Context) error { return e.awaitLandingTurn(ctx, l) },
	}
}

// execute hands a step to the executor. It returns nil if the step goes on
// elsewhere while this server stops.
func (e *Engine) execute(stepCtx context.Context, h *Handle, kind steps.Kind, j steps.Job) loop.Event {
	if j.ActiveStep.Kind.Role() != "" {
		h.reclaimWorkspace("the loop's next run needs the workspace")
	}
	// A step that is taken up again has work to save, so it is always tried.
	if err := e.machine.Store.CheckSpace(); err != nil && !j.Rejoin {
		return j.Ended(loop.EndSetup, err)
	}
	// This goes on while the server stops, so that the step is saved as interrupted.
	ctx := context.WithoutCancel(e.ctx)
	s, err := kind.Describe(ctx, j)
	if err != nil {
		return j.Ended(loop.EndSetup, err)
	}
	var result loop.Result
	if j.ActiveStep.Kind == loop.StepBuild {
		ended := e.allowAskedRounds(stepCtx, h, j.ActiveStep.ID)
		defer func() { ended(result.Tree) }()
	} else if asked, ok := e.takeAskedRound(h, j, s); ok {
		return kind.Finish(ctx, j, asked)
	}
	log, err := transcript.Open(e.machine.LogPath(j.ID, j.ActiveStep.ID))
	if err != nil {
		return j.Ended(loop.EndSetup, err)
	}
	defer func() { logFailure("write a transcript", j.Loop, log.Close()) }()
	sink := func(entry transcript.Entry) {
		log.Write(entry)
		h.observe(entry)
		e.announceToList(h)
	}
	if s.Turn != nil {
		result, err = e.runTurn(stepCtx, h, s, sink)
	} else {
		result, err = e.executor.Run(e.ctx, s, sink)
	}
	switch {
	case errors.Is(err, context.Canceled) && e.ctx.Err() != nil:
		return nil
	case err != nil:
		result.End = loop.EndSetup
		result.Error = errors.Join(e.machine.Store.CheckSpace(), err).Error()
	}
	return kind.Finish(ctx, j, result)
}

// failOnPanic makes a panic the end of one step, and not of the server.
func failOnPanic(h *Handle, j steps.Job, perform func() loop.Event) (event loop.Event) {
	defer panics.Catch(func(cause error) { event = panicked(h, j, cause) }, slog.String("loop", j.Slug))
	return perform()
}

// panicked is the end of a step that met a bug. It is not tried again by itself,
// and what it was seen to spend still counts.
func panicked(h *Handle, j steps.Job, cause error) loop.Event {
	return loop.Finished{
		About:  loop.About{Step: j.ActiveStep.ID},
		Result: loop.Result{End: loop.EndSetup, Error: cause.Error(), Usage: h.Live().Usage},
	}
}

// deliver applies the end of a step. If the store cannot take it, as on a full
// disk, it keeps trying: dropping it would leave the loop running forever.
func (e *Engine) deliver(h *Handle, j steps.Job, event loop.Event) {
	for event != nil {
		l, err := e.Apply(h, Caller{}, event)
		if err == nil && j.Rejoin && e.restarts(l) && e.ctx.Err() == nil {
			e.applyOrLog(h, loop.Resume{Restart: true})
		}
		if err == nil || Refused(err) {
			return
		}
		if errors.Is(err, panics.ErrBug) {
			event = panicked(h, j, err) // The rules cannot take this result, so the step fails instead.
		}
		logFailure("record the end of a step", l, err)
		select {
		case <-e.ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// Placed tells a loop that its step is waiting for a worker, or has found one.
func (e *Engine) Placed(s step.Step, waiting bool) {
	if h := e.Handle(s.Loop); h != nil {
		e.applyOrLog(h, loop.Placed{About: loop.About{Step: WorkID(s.Loop, s.ID)}, Waiting: waiting})
	}
}

// WorkID turns the id that an executor knows a step by into its id within its loop.
func WorkID(loopID, stepID string) string { return strings.TrimPrefix(stepID, loopID+".") }
