package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/version"
)

// WorkerOptions configures a worker.
type WorkerOptions struct {
	Home home.Home
	// Server is the URL of the server.
	Server string
	Pool   string
	// Name defaults to the machine's, with a mark that tells this home and pool from others.
	Name  string
	Slots int
	// Env is the worker's environment, which its agents and checks run with.
	Env []string
	// Say reports progress to whoever started the worker.
	Say func(format string, args ...any)
}

const maxSlots = 1000

// workerProcess is a running worker.
type workerProcess struct {
	WorkerOptions
	identity identity
	config   *config.File
	// dir holds the mirrors. Workspaces lie with the home's others, under IDs of their own.
	dir      string
	server   serverClient
	temporal client.Client
	local    *step.Local
	slots    slots
	// mirrorsMu is held to change a mirror's files, and to remove old folders.
	mirrorsMu sync.Mutex
	// attempts holds the running steps by the tokens of their agents.
	attemptsMu sync.Mutex
	attempts   map[string]*attempt
}

// Work runs a pool's steps until ctx ends, and then finishes those that it has.
func Work(ctx context.Context, s WorkerOptions) error {
	h, err := newWorker(s)
	if err != nil {
		return err
	}
	settings, err := h.config.Current()
	if err != nil {
		return err
	}
	if settings.Temporal.Address == "" {
		return fault.Invalid("temporal", "a worker needs the server's temporal settings in %s", s.Home.Config)
	}
	if err := os.MkdirAll(h.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(h.dir+".lock", flock.SetPermissions(0o600))
	defer lock.Close()
	if free, err := lock.TryLock(); err != nil || !free {
		return cmp.Or(err, error(fault.Refused("a worker called %s is running here already; give it more --slots, or this one another --name",
			h.identity.Name)))
	}
	h.temporal, err = dial(settings.Temporal)
	if err != nil {
		return err
	}
	defer h.temporal.Close()
	tools, relay, err := h.relay()
	if err != nil {
		return err
	}
	defer relay.Close()
	h.local = step.NewLocal(s.Home, tools)
	defer h.local.Close()

	serverID, workerToken, err := h.register(ctx)
	if err != nil {
		return err
	}
	return h.serve(ctx, serverID, workerToken)
}

func newWorker(s WorkerOptions) (*workerProcess, error) {
	machine, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	short, _, _ := strings.Cut(machine, ".")
	name := cmp.Or(s.Name, fmt.Sprintf("%.50s-%.4s", short, digest(machine, s.Home.Dir, s.Pool)))
	switch {
	case s.Pool == loop.LocalPool:
		return nil, fault.Invalid("pool", "%s means the server's own machine; choose another name", s.Pool)
	case s.Slots < 1 || s.Slots > maxSlots:
		return nil, fault.Invalid("slots", "must be from 1 to %d", maxSlots)
	}
	id := digest(machine, s.Home.Dir, name)[:12]
	return &workerProcess{
		WorkerOptions: s, identity: identity{id, name}, config: config.Open(s.Home.Config), dir: filepath.Join(s.Home.Mirrors(), id),
		server: newServerClient(s.Server, s.Slots), slots: slots{size: int64(s.Slots)}, attempts: map[string]*attempt{},
	}, cmp.Or(loop.ValidateLabel("pool", s.Pool), loop.ValidateLabel("name", name))
}

// register waits for the server and for Temporal. It returns the server's ID, and the token for status reports.
func (h *workerProcess) register(ctx context.Context) (serverID, workerToken string, err error) {
	var c serverInfo
	if err := h.server.call(ctx, prefix+"card", nil, nil, decodeInto(&c)); err != nil {
		return "", "", fmt.Errorf("%s: %w", h.Server, err)
	}
	if c.Protocol != protocol {
		return "", "", fault.Refused("this worker and the server are too far apart in version; run the same rondo on both")
	}
	const patience = 10 * time.Second
	err = retry(ctx, warn("cannot reach the server through Temporal; both need the same address and namespace; trying again"), func() error {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		run, err := h.temporal.ExecuteWorkflow(ctx,
			client.StartWorkflowOptions{TaskQueue: serverQueue(c.Server), WorkflowExecutionTimeout: patience}, admitWorkflow)
		if err != nil {
			return err
		}
		return run.Get(ctx, &workerToken)
	})
	return c.Server, workerToken, err
}

func (h *workerProcess) serve(ctx context.Context, serverID, workerToken string) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	// The SDK wants a supplier for every sort of task, though only activities come.
	tuner, err := worker.NewCompositeTuner(worker.CompositeTunerOptions{
		ActivitySlotSupplier: &h.slots, WorkflowSlotSupplier: &h.slots, LocalActivitySlotSupplier: &h.slots,
		NexusSlotSupplier: &h.slots, SessionActivitySlotSupplier: &h.slots,
	})
	if err != nil {
		return err
	}
	var pollers, background sync.WaitGroup
	for _, queue := range []string{hostQueue(serverID, h.identity.ID), poolQueue(serverID, h.Pool)} {
		w := worker.New(h.temporal, queue, worker.Options{
			Identity: h.identity.Name, DisableWorkflowWorker: true, Tuner: tuner, MaxConcurrentActivityTaskPollers: 1,
			WorkerStopTimeout: forever, OnFatalError: func(err error) { fail(fatal{err}) },
		})
		w.RegisterActivityWithOptions(h.runActivity, activity.RegisterOptions{Name: stepActivity})
		if err := w.Start(); err != nil {
			fail(fatal{err})
			break
		}
		pollers.Go(func() {
			<-ctx.Done()
			w.Stop()
		})
	}
	drained := make(chan struct{})
	background.Go(func() { h.sendStatus(ctx, workerToken, drained) })
	background.Go(func() { h.cleanUpHourly(ctx) })
	h.Say("%s takes steps of the pool %s, %d at a time.", h.identity.Name, h.Pool, h.Slots)

	<-ctx.Done()
	h.Say("Finishing the running steps (%d). A second signal gives them up.", h.slots.used.Load())
	pollers.Wait()
	close(drained)
	background.Wait()
	if failure, ok := errors.AsType[fatal](context.Cause(ctx)); ok {
		return failure.error
	}
	return nil
}

// fatal tells a failure from a signal, as the reason why a worker stops.
type fatal struct{ error }

// sendStatus keeps the worker in the server's list until it has finished its steps.
func (h *workerProcess) sendStatus(ctx context.Context, workerToken string, drained <-chan struct{}) {
	server := h.server
	server.token = workerToken
	say := func(leaving bool) {
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), heartbeatInterval)
		defer cancel()
		// A failure needs no retry, since the next status follows soon.
		_ = server.post(brief, prefix+"hello", workerStatus{ID: h.identity.ID, Leaving: leaving, Worker: step.Worker{
			Name: h.identity.Name, Pool: h.Pool, Slots: h.Slots, Draining: ctx.Err() != nil,
			System: runtime.GOOS + "/" + runtime.GOARCH, Version: version.Current().Version,
		}}, nil, nil)
	}
	defer say(true)
	for draining := ctx.Done(); ; {
		say(false)
		select {
		case <-drained:
			return
		case <-draining:
			draining = nil
		case <-time.After(heartbeatInterval):
		}
	}
}
