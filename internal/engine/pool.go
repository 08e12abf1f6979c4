package engine

import (
	"cmp"
	"strings"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
)

// place returns the pool that a loop's steps are to run in. It is written into
// the spec, so that setting Temporal up later moves no loop by surprise.
func (e *Engine) place(spec loop.Spec, settings config.Config) (string, error) {
	pool := spec.Pool
	if settings.Temporal.Address != "" {
		pool = cmp.Or(pool, loop.DefaultPool)
	}
	switch {
	case !loop.Remote(pool):
		return pool, nil
	case settings.Temporal.Address == "":
		return "", loop.Invalid("pool", "this server has no workers; set temporal.address in %s, or leave out --pool", e.Home.Config)
	case spec.Destination != "":
		return "", loop.Invalid("destination", "it is made on the server's machine, out of a worker's reach; add --pool %s", loop.LocalPool)
	}
	return pool, loop.ValidateLabel("pool", pool)
}

// placeOf returns the pool that keeps a stored loop, and any made from it, where
// it is. One with none was made before Temporal was set up.
func (e *Engine) placeOf(stored loop.Spec) string {
	if stored.Pool == "" && e.settings().Temporal.Address != "" {
		return loop.LocalPool
	}
	return stored.Pool
}

// Placed tells a loop that its step is waiting for a worker, or has found one.
func (e *Engine) Placed(s step.Step, waiting bool) {
	if en := e.entry(s.Loop); en != nil {
		e.hear(en, loop.Placed{About: loop.About{Step: workID(s.Loop, s.ID)}, Waiting: waiting})
	}
}

func workID(loopID, stepID string) string { return strings.TrimPrefix(stepID, loopID+".") }

// Workers lists the pool's workers, and names the loops whose steps they hold.
func (e *Engine) Workers() []step.Worker {
	if e.Roster == nil {
		return []step.Worker{}
	}
	workers := e.Roster()
	for _, w := range workers {
		for i, held := range w.Steps {
			if en := e.entry(held.Loop); en != nil {
				w.Steps[i].Name, w.Steps[i].Step = en.loop().Slug, workID(held.Loop, held.Step)
			}
		}
	}
	return workers
}
