package step

import (
	"context"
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

// keepSaving takes the interim snapshots until stop returns.
func (a *turnRun) keepSaving(ctx context.Context) (stop func()) {
	if a.interim.take == nil || a.Turn.Role != spec.RoleBuild {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer panics.Catch(nil) // The turn's own snapshot is still to come.
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(a.interim.every):
			}
			// Files that change under it can fail a snapshot, and the next one will have them.
			if r, err := a.workdir.save(ctx, a.Step, a.start, loop.Result{}); err == nil {
				a.interim.take(ctx, a.masker().Result(r))
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
