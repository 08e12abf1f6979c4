package ops

import (
	"cmp"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
)

// choosePool returns the pool that a loop's steps are to run in. It is written into
// the spec, so that setting Temporal up later moves no loop by surprise.
func (o *Ops) choosePool(spec spec.Spec, settings config.Config) (string, error) {
	pool := spec.Pool
	if settings.Temporal.Address != "" {
		pool = cmp.Or(pool, loop.DefaultPool)
	}
	switch {
	case !loop.Remote(pool):
		return pool, nil
	case settings.Temporal.Address == "":
		return "", fault.Invalid("pool", "this server has no workers; set temporal.address in %s, or leave out %s",
			o.machine.Home.Config, fault.Setting("pool"))
	case spec.Destination != "":
		return "", fault.Invalid("destination", "it is made on the server's machine, out of a worker's reach; use %s",
			fault.Setting("pool", loop.LocalPool))
	}
	return pool, loop.ValidateLabel("pool", pool)
}

// Workers lists the pool's workers, and names the loops whose steps they hold.
func (o *Ops) Workers() []step.Worker {
	if o.listWorkers == nil {
		return []step.Worker{}
	}
	workers := o.listWorkers()
	for _, w := range workers {
		for i, held := range w.Steps {
			if h := o.engine.Handle(held.Loop); h != nil {
				w.Steps[i].Name = h.Loop().Slug
				w.Steps[i].Step = engine.WorkID(held.Loop, held.Step)
			}
		}
	}
	return workers
}
