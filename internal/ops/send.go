package ops

import (
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/token"
)

// Send applies a person's event to a loop, and returns the loop as it is then.
func (o *Ops) Send(ref Ref, by Caller, event loop.Event) (loop.View, error) {
	h, err := o.find(ref)
	if err != nil {
		return loop.View{}, err
	}
	return o.send(h, by, event)
}

func (o *Ops) send(h *engine.Handle, by Caller, event loop.Event) (loop.View, error) {
	if o.ctx.Err() != nil {
		return loop.View{}, fault.Refused("the server is stopping; try again in a moment")
	}
	if err := o.checkLanding(h.Loop(), event); err != nil {
		return loop.View{}, err
	}
	if err := o.checkWork(h.Loop(), event); err != nil {
		return loop.View{}, err
	}
	l, err := o.engine.Apply(h, by, event)
	return o.view(l), err
}

// LoopOf returns the loop of an agent whose step is still running.
func (o *Ops) LoopOf(c token.Claim) (loop.Loop, error) {
	if h := o.engine.Handle(c.Loop); h != nil {
		if l := h.Settled(); l.ActiveStep != nil && l.ActiveStep.ID == c.Step || c.Chat != "" && l.Reason == loop.ReasonPreparing {
			return l, nil
		}
	}
	return loop.Loop{}, fault.Forbidden("this token's step is not running")
}

// SendFromAgent applies what an agent said through a tool, less the secrets in it.
func (o *Ops) SendFromAgent(c token.Claim, event loop.Event) error {
	if _, err := o.LoopOf(c); err != nil {
		return err
	}
	h, err := o.find(Ref{Name: c.Loop})
	if err != nil {
		return err
	}
	secrets := append(h.CallerEnv(), "RONDO_TOKEN="+o.machine.Key.Mint(c))
	event, err = o.engine.Masker(h, secrets).Said(event)
	if err != nil {
		return err
	}
	_, err = o.engine.Apply(h, Caller{}, event)
	return err
}
