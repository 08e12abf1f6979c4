package ops

import (
	"github.com/rondo/rondo/internal/loop"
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
