package step

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// interim says what to do with a build's work while its agent is still at it.
type interim struct {
	every time.Duration
	take  func(context.Context, loop.Result)
}

// RunSaving is Run for a machine that may be lost: every so often it hands take
// a build's work so far, as a result with no end. The context that take gets ends
// with the agent's turn.
func (l *Local) RunSaving(ctx context.Context, s Step, sink transcript.Sink, every time.Duration,
	take func(context.Context, loop.Result)) (loop.Result, error) {
	return l.run(ctx, s, sink, interim{every, take})
}

var errNotBuilding = errors.New("the build is not running")

// Snapshot implements Executor.
func (l *Local) Snapshot(ctx context.Context, id string) (loop.Result, error) {
	a := l.build(id)
	if a == nil {
		return loop.Result{}, errNotBuilding
	}
	return a.snapshot(ctx)
}

// build returns nil unless the step is a build whose agent is at work on this machine.
func (l *Local) build(id string) *turnRun {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.builds[id]
}

func (a *turnRun) snapshot(ctx context.Context) (loop.Result, error) {
	a.saving.Lock()
	defer a.saving.Unlock()
	if a.agentEnded {
		return loop.Result{}, errNotBuilding
	}
	r, err := a.workdir.save(ctx, a.Step, a.start, loop.Result{})
	r.MayServe = a.mayServe()
	return a.masker().Result(r), err
}

// closeAgent saves a build while its agent exits, which takes about as long. The snapshot
// that counts still follows, but then has little more to do than to scan the files again.
func (a *turnRun) closeAgent(ctx context.Context) {
	var early sync.WaitGroup
	defer early.Wait()
	if a.Turn.Role == spec.RoleBuild && a.session.Running() {
		early.Go(func() {
			defer panics.Catch(nil)
			a.saving.Lock()
			defer a.saving.Unlock()
			if a.workdir.workspace.ScansQuickly() {
				_, _ = a.workdir.save(ctx, a.Step, a.start, loop.Result{})
			}
		})
	}
	a.session.Close()
}

// allowSnapshots lets a build be saved while its agent works, until stop returns.
func (a *turnRun) allowSnapshots(ctx context.Context) (stop func()) {
	if a.Turn.Role != spec.RoleBuild {
		return func() {}
	}
	a.ownSockets, _ = a.session.Sockets()
	l := a.local
	l.mu.Lock()
	defer l.mu.Unlock()
	l.builds[a.ID] = a
	ctx, cancel := context.WithCancel(ctx)
	var regular sync.WaitGroup
	if a.interim.take != nil {
		regular.Go(func() { a.keepSaving(ctx) })
	}
	return func() {
		l.mu.Lock()
		delete(l.builds, a.ID)
		l.mu.Unlock()
		cancel()
		regular.Wait()
		a.saving.Lock()
		defer a.saving.Unlock()
		a.agentEnded = true
	}
}

func (a *turnRun) keepSaving(ctx context.Context) {
	defer panics.Catch(nil) // The turn's own snapshot is still to come.
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(a.interim.every):
		}
		// Files that change under it can fail a snapshot, and the next one will have them.
		if r, err := a.snapshot(ctx); err == nil {
			a.interim.take(ctx, r)
		}
	}
}
