// Package engine runs loops. For each event it asks the rules what follows,
// stores the answer in one transaction, and only then acts on it. It owns the
// clock, the queue and the steps in flight, and decides nothing that a rule could.
package engine

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rondo/rondo/internal/bell"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/destination"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/notify"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/token"
)

// Options is what an engine is made of.
type Options struct {
	Home     home.Home
	Store    *store.Store
	Config   *config.File
	Executor step.Executor
	// Workspaces holds this machine's trees, wherever steps run.
	Workspaces *step.Local
	// Roster lists the workers, if Executor can have any.
	Roster func() []step.Worker
	Key    token.Key
	// Env is the server's environment, for loops that no caller lends theirs.
	Env []string
	// Resume sets interrupted loops going again at the start.
	Resume bool
	// Tell, if set, is given each notice too, for a face that can take a reply to it.
	Tell func(loop.View, notify.Notice)
}

// Engine runs every loop of one user. Cancelling the context that it was made
// with saves and interrupts the steps in hand.
type Engine struct {
	Options
	ctx   context.Context
	tasks sync.WaitGroup

	// mu guards the maps. It is never held across I/O.
	mu     sync.RWMutex
	loops  map[string]*entry
	limits map[string]time.Time

	// creating makes a name's check and its claim one act.
	creating sync.Mutex
	// pulling lets one pull at a time into the added projects.
	pulling sync.Mutex
	// running counts the runs in hand, and claiming makes the count of free slots
	// and the taking of one a single act.
	running  atomic.Int64
	claiming sync.Mutex
	tidying  sync.Mutex
	// up is when this server started.
	up time.Time
	// Changed rings when any loop does.
	Changed bell.Bell
	// poke asks the clock to look again at the timers and the queue.
	poke chan struct{}
}

// entry is a loop in memory, with what is never stored of it.
type entry struct {
	// state is replaced whole, so readers need no lock.
	state atomic.Pointer[loop.Loop]
	live  atomic.Pointer[Live]
	// destination is that of the run in hand. Its variables may be secret.
	destination atomic.Pointer[destination.Destination]
	// loan is set while a chat has one of its workspaces.
	loan atomic.Pointer[Loan]
	// changed rings with each event, and stirred with each line of transcript too.
	changed, stirred bell.Bell

	// mu lets one event at a time through, and guards the fields below.
	mu      sync.Mutex
	env     []string
	flight  *flight
	removed bool

	branch branchMover
}

func (en *entry) loop() loop.Loop { return *en.state.Load() }

// New loads the loops. Nothing moves until Start.
func New(ctx context.Context, o Options) (*Engine, error) {
	e := &Engine{Options: o, ctx: ctx, loops: map[string]*entry{}, poke: make(chan struct{}, 1), up: time.Now().Round(0)}
	loops, err := o.Store.Loops(ctx)
	if err != nil {
		return nil, err
	}
	for _, l := range loops {
		en := &entry{}
		en.state.Store(&l)
		e.loops[l.ID] = en
		e.running.Add(slotsOf(l))
	}
	e.limits, err = o.Store.Limits(ctx)
	return e, err
}

// Start takes up what an earlier server left, and starts the clock.
func (e *Engine) Start() {
	for _, en := range e.entries() {
		e.recover(en)
	}
	awake := &vigil{}
	e.wake(e.dueBy(e.up), awake) // So that the first answer already shows what was missed.
	e.tasks.Go(func() { e.keepTime(awake) })
	e.tasks.Go(e.sweep)
	e.tasks.Go(e.retain)
}

func (e *Engine) recover(en *entry) {
	switch l := en.loop(); {
	case l.Work != nil:
		en.mu.Lock()
		defer en.mu.Unlock()
		if l.Work.Purpose == loop.ForLand {
			logFailure("tidy up after a landing", l, e.tidyLanding(l))
		} else {
			en.branch.want(l) // The last move may not have happened.
		}
		e.launch(en, l, true)
	case l.Scheduled != nil && len(l.Scheduled.Made) > 0:
		e.hear(en, loop.Sweep{})
	case l.Reason == loop.ReasonInterrupted && e.Resume:
		e.hear(en, loop.Resume{Restart: true})
	}
}

// Wait returns once the engine's context has ended and all work is saved.
func (e *Engine) Wait() {
	<-e.ctx.Done()
	// An event that is being applied may yet launch a step; none after it can.
	for _, en := range e.entries() {
		en.mu.Lock()
		flight := en.flight
		en.mu.Unlock()
		flight.wait()
	}
	e.tasks.Wait()
	e.Workspaces.Close()
}

// Working reports whether any step is in hand.
func (e *Engine) Working() bool {
	return e.has(func(l *loop.Loop) bool { return l.Work != nil })
}

// Needed reports whether any loop would move on without a further command.
func (e *Engine) Needed() bool {
	return e.has(func(l *loop.Loop) bool { return l.Busy() || !l.WakeAt.IsZero() })
}

// has reports whether a test picks any loop.
func (e *Engine) has(pick func(*loop.Loop) bool) bool {
	e.mu.RLock()
	defer e.mu.RUnlock()
	for _, en := range e.loops {
		if pick(en.state.Load()) {
			return true
		}
	}
	return false
}

func (e *Engine) entries() []*entry {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return slices.Collect(maps.Values(e.loops))
}

func (e *Engine) entry(id string) *entry {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.loops[id]
}

// Loops returns the loops that a test picks, in no order. They are shared: read only.
func (e *Engine) Loops(pick func(*loop.Loop) bool) []*loop.Loop {
	e.mu.RLock()
	defer e.mu.RUnlock()
	var found []*loop.Loop
	for _, en := range e.loops {
		if l := en.state.Load(); pick(l) {
			found = append(found, l)
		}
	}
	return found
}

// settings returns the config for work that has no caller to refuse. While the
// file is wrong, the last good settings hold.
func (e *Engine) settings() config.Config {
	c, _ := e.Config.Current()
	return c
}

func logFailure(what string, l loop.Loop, err error) {
	if err != nil {
		slog.Error(what, "loop", l.Slug, "project", l.Project, "error", err)
	}
}

// list adds an entry or, given nil, takes it away.
func (e *Engine) list(id string, en *entry) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.loops[id] = en; en == nil {
		delete(e.loops, id)
	}
}
