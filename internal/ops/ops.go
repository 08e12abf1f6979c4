// Package ops holds what an operation does outside the rules: finding, creating,
// editing, showing and removing loops, and looking after the machine. It changes
// a loop only by handing the engine an event.
package ops

import (
	"context"
	"sync"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/engine/machine"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
)

// Ops is the operations on the loops of one user.
type Ops struct {
	// ctx ends when the server stops.
	ctx         context.Context
	engine      *engine.Engine
	machine     *machine.Machine
	listWorkers func() []step.Worker

	// namesMu makes checking a name or a revision and storing the change a single act.
	namesMu sync.Mutex
	// pullMu lets one pull at a time into the added projects.
	pullMu sync.Mutex
}

// Caller is the person behind a request.
type Caller = engine.Caller

// New returns the operations on an engine's loops. listWorkers lists the workers, and is nil if there can be none.
func New(ctx context.Context, loops *engine.Engine, m *machine.Machine, listWorkers func() []step.Worker) *Ops {
	return &Ops{ctx: ctx, engine: loops, machine: m, listWorkers: listWorkers}
}

// Start starts the engine, and the removal of what is no longer needed.
func (o *Ops) Start() {
	o.engine.Start(spawner{o})
	o.engine.Go(o.removeLeftovers)
	o.engine.Go(o.pruneDaily)
}

// Loops returns the loops that a test picks, in no order. They are shared: read only.
func (o *Ops) Loops(pick func(*loop.Loop) bool) []*loop.Loop { return o.engine.Loops(pick) }

// Settings returns the settings and the file that holds them. With an error they are the last good ones.
func (o *Ops) Settings() (c config.Config, path string, err error) {
	c, err = o.machine.Config.Current()
	return c, o.machine.Home.Config, err
}

// ChangeSettings sets values in config.yaml by their dotted keys, and has them take effect.
func (o *Ops) ChangeSettings(values map[string]string) error {
	err := o.machine.Config.Set(values)
	o.engine.Nudge()
	o.engine.Changed().Notify()
	return err
}
