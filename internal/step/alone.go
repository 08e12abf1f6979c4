package step

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

// Tests that listen on a fixed port fail when two loops of a project run them at
// once, which says nothing about the code. Such a round is run again, alone.

const (
	// allRounds is the share of a round that runs alone.
	allRounds = math.MaxInt32
	// An agent's own test run can hold the port too, and cannot be made to wait. While
	// one works in the project, a round has more tries, with a pause before each.
	triesBesideAgents = 3
	pauseBesideAgents = 3 * time.Second
)

// activity is what runs in one project on this machine.
type activity struct {
	rounds *semaphore.Weighted
	turns  atomic.Int32
}

func (l *Local) activityIn(project string) *activity {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.projects[project] == nil {
		l.projects[project] = &activity{rounds: semaphore.NewWeighted(allRounds)}
	}
	return l.projects[project]
}

// runRoundWithRetries runs a round, and again if it found its address in use.
func (l *Local) runRoundWithRetries(ctx context.Context, w *workdir, s Step, sink transcript.Sink) loop.Result {
	project := l.activityIn(s.Project)
	run := func(try int, share int64) loop.Result {
		if err := project.rounds.Acquire(ctx, share); err != nil {
			return notStarted(ctx, s, err)
		}
		defer project.rounds.Release(share)
		return l.runRound(ctx, w, s, try, sink)
	}
	r := run(0, 1)
	for try := 1; try <= triesBesideAgents && !s.Round.Gate && foundAddressInUse(r); try++ {
		if try > 1 {
			if project.turns.Load() == 0 {
				break
			}
			select {
			case <-ctx.Done():
			case <-time.After(pauseBesideAgents):
			}
		}
		const notice = "an address was in use; the checks run again while no others of this project do"
		sink(transcript.Entry{At: time.Now(), Kind: transcript.Notice, Text: notice})
		r = run(try, allRounds)
	}
	return r
}

func foundAddressInUse(r loop.Result) bool {
	return r.SetupFailure != nil && r.SetupFailure.AddressInUse ||
		slices.ContainsFunc(r.Checks, func(c loop.CheckResult) bool { return c.AddressInUse })
}
