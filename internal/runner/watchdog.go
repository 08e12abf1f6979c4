package runner

import (
	"context"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// watchdog ends a turn that passes one of its limits. The cause that it gives is
// an *agent.Failure.
type watchdog struct {
	turn TurnOptions
	end  context.CancelCauseFunc

	mu             sync.Mutex
	clock, silence *time.Timer // nil without that limit
	// busy counts the tools that are open and the requests that await a person.
	busy int
	// worked is set once the agent has said or done anything.
	worked bool
	// outage is why the agent has been trying the model service again since outageBegan, with no sign of life.
	outage      string
	outageBegan time.Time
}

// How long an unattended agent is left to try the model service again by itself: Codex would never stop. One that is in the
// middle of its work gets longer, since the next session will not have its conversation.
const (
	retriesAtStart = 10 * time.Second
	retriesAtWork  = 5 * time.Minute
)

func startWatchdog(t TurnOptions, end context.CancelCauseFunc) *watchdog {
	after := func(limit time.Duration, as loop.End, format string) *time.Timer {
		if limit <= 0 {
			return nil
		}
		return time.AfterFunc(limit, func() { end(agent.Fail(as, format, spec.Duration(limit))) })
	}
	return &watchdog{
		turn: t, end: end,
		clock: after(t.Time, loop.EndTimedOut, "the agent reached its time limit of %v"),
		silence: after(t.Silence, loop.EndFailed,
			"the agent was silent for %v with no tool running; if that is normal for it, allow a longer silence"),
	}
}

func (w *watchdog) observe(e transcript.Entry) {
	if e.Kind == transcript.Text || e.Kind == transcript.Tool {
		w.mu.Lock()
		w.worked = true
		w.mu.Unlock()
	}
	budget := w.turn.Budget
	switch {
	case e.Kind == transcript.Tool:
		w.addBusy(+1)
	case e.Kind == transcript.ToolEnd:
		w.addBusy(-1)
	case budget.Tokens > 0 && e.Usage.Tokens > budget.Tokens:
		w.end(agent.Fail(loop.EndOverBudget, "the agent used %d tokens, and %d were left",
			e.Usage.Tokens, budget.Tokens))
	case budget.CostUSD > 0 && e.Usage.CostUSD > budget.CostUSD:
		w.end(agent.Fail(loop.EndOverBudget, "the agent spent $%.2f, and $%.2f was left",
			e.Usage.CostUSD, budget.CostUSD))
	}
}

// retrying is told each time that the agent could not use the model service.
func (w *watchdog) retrying(cause string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.outage == "" {
		w.outageBegan = time.Now()
	}
	w.outage = cause
	patience := retriesAtStart
	if w.worked {
		patience = retriesAtWork
	}
	if w.turn.Ask == nil && time.Since(w.outageBegan) >= patience {
		w.end(agent.Fail(loop.EndOutage, "%s", cause))
	}
}

// blameOutage makes an outage of a turn that failed, fell silent or could not even begin while the agent was trying again.
func (w *watchdog) blameOutage(r loop.Result) loop.Result {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.outage != "" && (r.End == loop.EndFailed || r.End == loop.EndTimedOut && !w.worked) {
		r.End, r.Error = loop.EndOutage, w.outage
	}
	return r
}

func (w *watchdog) alive() { w.addBusy(0) }

// addBusy changes the number of things that the agent is waiting for, and restarts the silence timer.
func (w *watchdog) addBusy(change int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.busy += change
	w.outage = ""
	switch {
	case w.silence == nil:
	case w.busy > 0:
		w.silence.Stop()
	default:
		w.silence.Reset(w.turn.Silence)
	}
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, timer := range []*time.Timer{w.clock, w.silence} {
		if timer != nil {
			timer.Stop()
		}
	}
	w.silence = nil
}
