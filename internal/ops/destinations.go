package ops

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/store"
)

// removeDestinations removes those of a removed loop, and records and returns the ones that are left.
func (o *Ops) removeDestinations(l loop.Loop) ([]loop.Made, error) {
	if l.Scheduled == nil || len(l.Scheduled.Made) == 0 {
		return nil, nil
	}
	left, err := o.machine.RemoveDestinations(o.ctx, l)
	if err != nil {
		err = errors.New(o.machine.Masker(l, nil, nil).Mask(err.Error()))
	}
	return left, errors.Join(err, o.machine.Store.Write(func(tx *store.Tx) { tx.PutLeftDestinations(l.WithDestinations(left)) }))
}

func sparedDestinations(l loop.Loop) []loop.Made {
	if l.Scheduled == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.Scheduled.Made), func(d loop.Made) bool { return !d.Spared })
}

// retryDestinations tries again to remove the destinations of removed loops, but for those that the person spared.
func (o *Ops) retryDestinations() {
	loops, err := o.machine.Store.LeftDestinations(o.ctx)
	for _, l := range loops {
		_, failure := o.removeDestinations(l)
		err = errors.Join(err, failure)
	}
	if err != nil && o.ctx.Err() == nil {
		slog.Warn("left behind", "what", err)
	}
}

// pruneDestinations removes every destination that a removed loop has left.
func (o *Ops) pruneDestinations(p *Pruned) {
	loops, err := o.machine.Store.LeftDestinations(o.ctx)
	if err != nil {
		p.Left = append(p.Left, err.Error())
	}
	for _, l := range loops {
		made := l.Scheduled.Made
		for i := range made {
			made[i].Spared = false
		}
		var left []loop.Made
		if !p.dry {
			left, err = o.removeDestinations(l)
		}
		if err != nil {
			p.Left = append(p.Left, err.Error())
		}
		for _, d := range made {
			if d.Confirmed() && !slices.Contains(left, d) {
				p.Destinations = append(p.Destinations, d.Name)
			}
		}
	}
}
