package ops

import (
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/notify"
)

// Dismiss takes entries out of a loop's inbox: with NAME:N, only those about that run.
func (o *Ops) Dismiss(ref Ref, by Caller, which loop.Dismiss) (loop.View, error) {
	h, number, err := o.findNumbered(ref)
	if err != nil {
		return loop.View{}, err
	}
	which.Run = number
	v, err := o.send(h, by, which)
	if err == nil {
		o.engine.TrimRunsSoon(h.Loop())
	}
	return v, err
}

// TestNotice sends a notice to every target that is on, and says how each fared.
func (o *Ops) TestNotice() (notify.Deliveries, error) {
	deliveries, err := o.engine.TestNotice()
	if err == nil && len(deliveries) == 0 {
		err = fault.Refused("notices go nowhere; switch on the desktop, a webhook or a command under notices in %s", o.machine.Home.Config)
	}
	return deliveries, err
}
