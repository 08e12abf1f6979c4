package engine

import (
	"context"
	"errors"
	"log/slog"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/engine/budget"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

// Budget returns the ledger of today's spend, in which chats count too.
func (e *Engine) Budget() *budget.Ledger { return e.budget }

// daySpent spares the rules from ordering a turn that would be refused. If the
// store cannot say, the turn is ordered, and fails with the store's error.
func (e *Engine) daySpent() bool {
	spent, err := e.budget.Spent()
	if err != nil {
		slog.Error("check the daily budget", "error", err)
	}
	return spent
}

// runTurn has the executor run an agent's turn within the daily budget. Ending ctx gives up waiting for that.
func (e *Engine) runTurn(ctx context.Context, h *Handle, s step.Step, sink transcript.Sink) (loop.Result, error) {
	turn, turnCtx, err := e.admit(ctx, h, s, sink)
	switch {
	case errors.Is(err, context.Canceled):
		return loop.Result{End: loop.EndInterrupted}, nil
	case err != nil:
		return agent.ResultOf(err), nil
	}
	defer turn.End(loop.Result{}) // In case of a panic.
	context.AfterFunc(turnCtx, func() {
		if errors.Is(context.Cause(turnCtx), budget.ErrOverspent) {
			e.executor.Cancel(s.ID)
		}
	})
	s.Turn.Budget = turn.Budget
	result, err := e.executor.Run(e.ctx, s, func(entry transcript.Entry) {
		turn.Observe(entry)
		sink(entry)
	})
	return turn.End(result), err
}

func (e *Engine) admit(ctx context.Context, h *Handle, s step.Step, sink transcript.Sink) (*budget.Turn, context.Context, error) {
	// An agent that cannot be found reports nothing, and the executor says what is wrong with it.
	a, _ := registry.Find(s.Turn.Profile.Agent)
	request := budget.Request{Agent: a, Profile: s.Turn.Profile, Role: s.Turn.Role, Caps: s.Turn.Budget}
	if s.Rejoin {
		turn, turnCtx := e.budget.Rejoin(ctx, request)
		return turn, turnCtx, nil
	}
	defer h.live.Store(nil)
	return e.budget.Start(ctx, request, func(waiting transcript.Entry) {
		h.live.Store(&Live{Activity: waiting.Text})
		sink(waiting)
	})
}
