package engine

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

// flight is a step on its way, from the event that began it to the one that ends it.
type flight struct {
	stop func()
	done chan struct{}
}

func (f *flight) cancel() {
	if f != nil {
		f.stop()
	}
}

func (f *flight) wait() {
	if f != nil {
		<-f.done
	}
}

// job is a step to perform, with the loop as it was when the step was ordered.
type job struct {
	loop.Loop
	entry *entry
	// lent is the environment of the caller who set the loop going, if any did.
	lent []string
	// rejoin is set for a step that an earlier server began.
	rejoin bool
}

func (j job) about() loop.About { return loop.About{Step: j.Work.ID} }

func (j job) stepID() string { return j.ID + "." + j.Work.ID }

// ended is the event for a step that came to nothing.
func (j job) ended(end loop.End, err error) loop.Event {
	r := loop.Result{End: end}
	if err != nil {
		r.Error = err.Error()
	}
	return loop.Finished{About: j.about(), Result: r}
}

// launch starts the loop's work. The entry must be locked.
func (e *Engine) launch(en *entry, l loop.Loop, rejoin bool) {
	// A destination must not stay up until the next server starts.
	if e.ctx.Err() != nil && l.Work.Purpose != loop.ForRelease {
		return // It is stored, so the next server takes it up.
	}
	if l.Scheduled != nil && l.Scheduled.Pass != nil {
		l.Spec = l.Scheduled.Pass.Spec
	}
	j := job{Loop: l, entry: en, lent: en.env, rejoin: rejoin}
	ctx, stopChore := context.WithCancel(e.ctx)
	f := &flight{stop: stopChore, done: make(chan struct{})}
	chore := e.chore(l.Work.Purpose)
	if chore == nil {
		f.stop = func() { e.Executor.Cancel(j.stepID()) }
	}
	if en.flight = f; l.Work.Stopped {
		f.stop()
	}
	en.live.Store(nil)
	e.tasks.Go(func() {
		defer close(f.done)
		defer stopChore()
		if chore == nil {
			e.deliver(j, e.execute(j))
		} else {
			e.deliver(j, doChore(ctx, j, chore))
		}
	})
}

// chore is a step that the server does itself, since it needs the project.
type chore func(context.Context, job) (loop.Event, error)

func (e *Engine) chore(p loop.Purpose) chore {
	switch p {
	case loop.ForSeal:
		return e.seal
	case loop.ForCombine:
		return e.combine
	case loop.ForLand:
		return e.land
	case loop.ForFetch:
		return e.fetch
	case loop.ForDestination:
		return e.arrive
	case loop.ForRelease:
		return e.release
	case loop.ForRepair:
		return e.repair
	case loop.ForWithdraw:
		return e.withdraw
	}
	return nil
}

func doChore(ctx context.Context, j job, do chore) loop.Event {
	if j.rejoin {
		return j.ended(loop.EndInterrupted, nil)
	}
	event, err := do(ctx, j)
	switch {
	case err == nil:
		return event
	case ctx.Err() != nil:
		return j.ended(loop.EndInterrupted, nil)
	}
	return j.ended(loop.EndFailed, err)
}

// execute hands a step to the executor. It returns nil if the step goes on
// elsewhere while this server stops.
func (e *Engine) execute(j job) loop.Event {
	if j.Work.Purpose.Role() != "" {
		j.entry.recall("the loop's next run needs the workspace")
	}
	s, err := e.describe(j)
	if err != nil {
		return j.ended(loop.EndSetup, err)
	}
	log, err := transcript.Open(e.logPath(j.ID, j.Work.ID))
	if err != nil {
		return j.ended(loop.EndSetup, err)
	}
	result, err := e.Executor.Run(e.ctx, s, func(entry transcript.Entry) {
		log.Write(entry)
		j.entry.observe(entry)
	})
	logFailure("write a transcript", j.Loop, log.Close())
	switch {
	case errors.Is(err, context.Canceled) && e.ctx.Err() != nil:
		return nil
	case err != nil:
		result.End, result.Error = loop.EndSetup, err.Error()
	}
	return e.finished(j, result)
}

func (e *Engine) logPath(loopID, stepID string) string {
	return filepath.Join(e.Home.Logs(loopID), stepID+".jsonl")
}

// deliver applies the end of a step. If the store cannot take it, as on a full
// disk, it keeps trying: dropping it would leave the loop running forever.
func (e *Engine) deliver(j job, event loop.Event) {
	for event != nil {
		l, err := e.apply(j.entry, Caller{}, event)
		if err == nil && j.rejoin && e.Resume && l.Reason == loop.ReasonInterrupted && e.ctx.Err() == nil {
			e.hear(j.entry, loop.Resume{Restart: true})
		}
		if err == nil || refused(err) {
			return
		}
		logFailure("record the end of a step", l, err)
		select {
		case <-e.ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}
