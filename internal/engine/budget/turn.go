package budget

import (
	"context"
	"errors"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// Request describes a turn that is about to start.
type Request struct {
	Agent   registry.Agent
	Profile spec.Profile
	Role    spec.Role
	// Caps is what is left under the loop's own caps. A zero field has none.
	Caps spec.Usage
}

// Turn is a running turn's place in the ledger. It must be ended with End.
type Turn struct {
	Request
	// Budget is the most that the turn may spend: Caps, lowered to what was left of the day.
	// With it a worker holds the turn even while the server is away.
	Budget spec.Usage

	ledger *Ledger
	// stop is nil for a turn that is counted and not held.
	stop context.CancelCauseFunc
	// The ledger's lock guards these two.
	reported spec.Usage
	rejoined bool
}

func (t *Turn) jumpKey(m *meter) jumpKey { return jumpKey{t.Profile, t.Role, m} }

// ErrOverspent is the cause with which a turn's context ends when a daily limit is passed.
var ErrOverspent = errors.New("a daily limit was passed")

// recheckEvery is how soon a waiting turn notices a new day or a raised limit.
const recheckEvery = 10 * time.Second

const waiting = "Waiting for other turns, which may need the rest of the daily budget"

// Start admits a turn, and returns a context that also ends when a daily limit is
// passed. While the running turns may need all that is left it waits, and says so to
// the sink. If the turn cannot start today, the error is an *agent.Failure.
func (l *Ledger) Start(ctx context.Context, r Request, sink transcript.Sink) (*Turn, context.Context, error) {
	turnCtx, stop := context.WithCancelCause(ctx)
	t := &Turn{Request: r, ledger: l, stop: stop}
	for waited := false; ctx.Err() == nil; waited = true {
		_, changed := l.changed.Listen()
		admitted, err := l.admit(t)
		if admitted {
			return t, turnCtx, nil
		}
		if err != nil {
			stop(nil)
			return nil, nil, err
		}
		if !waited {
			sink(transcript.Entry{At: time.Now(), Kind: transcript.Notice, Text: waiting})
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(recheckEvery):
		}
	}
	stop(nil)
	return nil, nil, ctx.Err()
}

// admit reports false, with no error, for a turn that has to wait.
func (l *Ledger) admit(t *Turn) (bool, error) {
	settings := l.settings()
	if err := RequireCap(settings, t.Agent, t.Caps); err != nil {
		return false, agent.Fail(loop.EndUnmetered, "%v", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	set := limits(settings)
	if err := l.openDay(); err != nil && len(set) > 0 {
		return false, agent.Fail(loop.EndSetup, "%v", err)
	}
	t.Budget = t.Caps
	fits := true
	for _, limit := range set {
		left, jump := l.left(limit), l.jumps[t.jumpKey(limit.meter)]
		if left <= 0 || left < jump {
			return false, agent.Fail(loop.EndDaySpent, "%s", spentMessage(limit, left))
		}
		if !limit.reportedBy(t.Agent) {
			continue
		}
		free := left - l.setAside(limit.meter)
		fits = fits && free > 0 && free >= jump
		if own := limit.of(t.Caps); own == 0 || left < own {
			limit.set(&t.Budget, left)
		}
	}
	if fits {
		l.running[t] = struct{}{}
	}
	return fits, nil
}

func spentMessage(limit limit, left float64) string {
	fix := "; raise " + limit.setting + " in config.yaml, or wait for tomorrow"
	if left <= 0 {
		return "the daily budget is spent" + fix
	}
	return "the daily budget has " + limit.words(left) + " left, which is too little for this agent's next turn" + fix
}

// Rejoin is Start for a turn that an earlier server admitted.
func (l *Ledger) Rejoin(ctx context.Context, r Request) (*Turn, context.Context) {
	ctx, stop := context.WithCancelCause(ctx)
	return l.add(&Turn{Request: r, Budget: r.Caps, stop: stop, rejoined: true}), ctx
}

// Count counts a turn that the person is attending, which is neither refused nor stopped.
func (l *Ledger) Count(r Request) *Turn { return l.add(&Turn{Request: r}) }

func (l *Ledger) add(t *Turn) *Turn {
	l.mu.Lock()
	defer l.mu.Unlock()
	t.ledger = l
	l.running[t] = struct{}{}
	return t
}

// Observe counts what an entry of the turn's transcript reports. Once a limit is
// passed it stops every turn that spends from it.
func (t *Turn) Observe(e transcript.Entry) {
	if e.Kind != transcript.Spent {
		return
	}
	l := t.ledger
	set := limits(l.settings())
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count(t, e.Usage)
	for _, limit := range set {
		for other := range l.running {
			if l.left(limit) < 0 && other.stop != nil && limit.reportedBy(other.Agent) {
				other.stop(ErrOverspent)
			}
		}
	}
}

// count takes in a turn's total so far.
func (l *Ledger) count(t *Turn, total spec.Usage) {
	_ = l.openDay() // If it fails, no turn is admitted under a limit until it works, and then this one is counted.
	for _, m := range meters {
		jump := m.of(total) - m.of(t.reported)
		m.set(&l.spent, m.of(l.spent)+jump)
		// The first report after a restart holds all that went before, so it is no guide.
		if key := t.jumpKey(m); jump > l.jumps[key] && !t.rejoined {
			l.jumps[key] = jump
		}
	}
	t.reported = total
	t.rejoined = false
	l.changed.Notify()
}

// End frees the turn's place, and returns its result with what the ledger knows of how it ended.
// A second call does nothing.
func (t *Turn) End(r loop.Result) loop.Result {
	l := t.ledger
	settings := l.settings()
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, running := l.running[t]; !running {
		return r
	}
	if r.Usage == (spec.Usage{}) {
		r.Usage = t.reported // A turn that was cut off may not know what it had reported.
	}
	l.count(t, r.Usage)
	delete(l.running, t)
	for _, m := range meters {
		if r.End == loop.EndFinished && m.of(r.Usage) == 0 {
			key := t.jumpKey(m)
			l.jumps[key] = max(l.jumps[key], 0) // It reports none of this, so no jump need be assumed.
		}
	}
	if t.stop == nil {
		return r
	}
	t.stop(nil)
	for _, limit := range limits(settings) {
		if l.left(limit) < 0 && (r.End == loop.EndStopped || r.End == loop.EndOverBudget) {
			r.End = loop.EndOverBudget
			r.Error = spentMessage(limit, 0)
		}
	}
	// Which figures an ACP agent reports, or a model with no known price, shows only now.
	err := requireCap(settings, t.Agent.Name, t.Caps, func(m *meter) bool { return m.of(r.Usage) > 0 })
	if err != nil && r.End == loop.EndFinished {
		r.End = loop.EndUnmetered
		r.Error = err.Error()
	}
	return r
}
