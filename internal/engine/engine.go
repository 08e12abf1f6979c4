// Package engine runs loops. For each event it asks the rules what follows,
// stores the answer in one transaction, and only then acts on it. It owns the
// clock, the queue, the budget and the running steps, and decides nothing that
// a rule could.
package engine

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rondo/rondo/internal/broadcast"
	"github.com/rondo/rondo/internal/engine/budget"
	"github.com/rondo/rondo/internal/engine/machine"
	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/notify"
	"github.com/rondo/rondo/internal/step"
)

// Options is what an engine is made of.
type Options struct {
	Machine  *machine.Machine
	Executor step.Executor
	// Resume restarts interrupted loops when the engine starts.
	Resume bool
	// OnNotice, if set, is given each notice too, for a face that can take a reply to it.
	OnNotice func(loop.View, notify.Notice) notify.Deliveries
}

// Engine runs every loop of one user. Cancelling the context that it was made
// with saves and interrupts the running steps.
type Engine struct {
	ctx      context.Context
	machine  *machine.Machine
	executor step.Executor
	budget   *budget.Ledger
	resume   bool
	onNotice func(loop.View, notify.Notice) notify.Deliveries
	spawner  steps.Spawner
	started  time.Time
	tasks    sync.WaitGroup

	// mu guards the maps. It is never held across I/O.
	mu     sync.RWMutex
	loops  map[string]*Handle
	limits map[string]time.Time

	// usedSlots counts the scheduled loops that have a run. slotsMu makes counting
	// the free slots and taking one a single act.
	usedSlots atomic.Int64
	slotsMu   sync.Mutex
	// runsMu is held while old runs are removed.
	runsMu sync.Mutex

	landingTurns landingTurns

	changed broadcast.Signal
	// nudged asks the clock to look again at the timers and the queue.
	nudged chan struct{}
}

// New loads the loops. Nothing moves until Start.
func New(ctx context.Context, o Options) (*Engine, error) {
	e := &Engine{
		ctx:      ctx,
		machine:  o.Machine,
		executor: o.Executor,
		budget:   budget.New(o.Machine.Store, o.Machine.Config),
		resume:   o.Resume,
		onNotice: o.OnNotice,
		started:  time.Now().Round(0),
		loops:    map[string]*Handle{},
		nudged:   make(chan struct{}, 1),
	}
	loops, err := e.machine.Store.Loops(ctx)
	if err != nil {
		return nil, err
	}
	for _, l := range loops {
		e.loops[l.ID] = newHandle(l)
		e.usedSlots.Add(slotsOf(l))
	}
	e.limits, err = e.machine.Store.Limits(ctx)
	return e, err
}

// Start takes up what an earlier server left, and starts the clock. Making a loop
// is an operation, so the layer above provides it for steps that start child loops.
func (e *Engine) Start(spawner steps.Spawner) {
	e.spawner = spawner
	if err := e.requireSettings(); err != nil {
		slog.Error("read the settings", "error", err)
	}
	e.updateAllParents()
	for _, h := range e.handles() {
		e.takeUp(h)
	}
	clock := &wallClock{}
	e.wake(e.dueBy(e.started), clock) // So that the first answer already shows what was missed.
	e.tasks.Go(func() { e.keepTime(clock) })
	e.tasks.Go(e.trimAllRuns)
}

// takeUp goes on with a loop from where an earlier server left it.
func (e *Engine) takeUp(h *Handle) {
	switch l := h.Loop(); {
	case l.ActiveStep != nil:
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.running != nil {
			return // This server began the step, on news from a parent or a child.
		}
		if l.ActiveStep.Kind != loop.StepLand {
			h.branch.want(l) // The last move may not have happened.
		}
		e.launch(h, l, true)
	case l.Scheduled != nil && len(l.Scheduled.Made) > 0:
		e.applyOrLog(h, loop.Sweep{})
	case e.restarts(l):
		e.applyOrLog(h, loop.Resume{Restart: true})
	}
}

// restarts reports whether an interrupted loop goes on by itself. One that lands a run's
// changes unattended always does, since it starts no agent and nobody is there to resume it.
func (e *Engine) restarts(l loop.Loop) bool {
	return l.Reason == loop.ReasonInterrupted && (e.resume || l.Goal.Approval != nil && l.Goal.Approval.Unattended)
}

// Go runs a task in the background, and has Wait wait for it.
func (e *Engine) Go(task func()) { e.tasks.Go(task) }

// Wait returns once the engine's context has ended and all work is saved.
func (e *Engine) Wait() {
	<-e.ctx.Done()
	// An event that is being applied may yet launch a step; none after it can.
	for _, h := range e.handles() {
		h.mu.Lock()
		running := h.running
		h.mu.Unlock()
		running.wait()
	}
	e.tasks.Wait()
	e.machine.Workspaces.Close()
}

// Working reports whether any step is running.
func (e *Engine) Working() bool {
	return len(e.Loops(func(l *loop.Loop) bool { return l.ActiveStep != nil })) > 0
}

// Needed reports whether any loop would move on without a further command.
func (e *Engine) Needed() bool {
	return len(e.Loops(func(l *loop.Loop) bool { return l.Busy() || !l.NextWake().IsZero() })) > 0
}

// Changed returns the signal that fires when any loop changes.
func (e *Engine) Changed() *broadcast.Signal { return &e.changed }

// Handle returns the loop with an id, or nil.
func (e *Engine) Handle(id string) *Handle {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.loops[id]
}

func (e *Engine) handles() []*Handle {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return slices.Collect(maps.Values(e.loops))
}

// Loops returns the loops that a test picks, in no order. They are shared: read only.
func (e *Engine) Loops(pick func(*loop.Loop) bool) []*loop.Loop {
	e.mu.RLock()
	defer e.mu.RUnlock()
	var picked []*loop.Loop
	for _, h := range e.loops {
		if l := h.state.Load(); pick(l) {
			picked = append(picked, l)
		}
	}
	return picked
}

func logFailure(what string, l loop.Loop, err error) {
	if err != nil {
		slog.Error(what, "loop", l.Slug, "project", l.Project, "error", err)
	}
}
