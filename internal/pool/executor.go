package pool

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/token"
	"github.com/rondo/rondo/internal/transcript"
)

// Options is what an Executor is made of.
type Options struct {
	Home home.Home
	// Config is read when Temporal is first needed.
	Config *config.File
	Key    token.Key
	// Local takes the steps that name no pool.
	Local step.Executor
	// Placed is told when a step is found to have no worker, and when it has one again.
	Placed func(s step.Step, waiting bool)
}

// Executor is the step.Executor that sends steps to workers.
type Executor struct {
	Options
	workerList workerList

	mu      sync.Mutex
	conn    *connection
	running map[string]*remoteStep
	// early holds the steps that were cancelled while not running.
	early map[string]time.Time
}

// New returns an executor. It leaves Temporal alone until a step or a worker needs it.
func New(o Options) *Executor {
	return &Executor{Options: o, running: map[string]*remoteStep{}, early: map[string]time.Time{}}
}

// id and workerToken come from the owner's token, so they last across restarts.
// The token lets a worker report its status, and allows nothing else.
func (x *Executor) id() string          { return digest("id", string(x.Key))[:12] }
func (x *Executor) workerToken() string { return digest("pass", string(x.Key)) }

// connection is the server's connection to Temporal.
type connection struct {
	client.Client
	heartbeatTimeout time.Duration
	close            func()
}

func (x *Executor) connect() (*connection, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.conn != nil {
		return x.conn, nil
	}
	settings, err := x.Config.Current()
	if settings.Temporal.Address == "" {
		return nil, errors.Join(err, fault.Refused("the server has no pool; set temporal.address in its config.yaml"))
	}
	c, err := dial(settings.Temporal)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	go x.runWorkflows(ctx, c)
	x.conn = &connection{c, settings.Temporal.HeartbeatTimeout.Std(), stop}
	return x.conn, nil
}

// runWorkflows keeps the workflows' code in the server, so that workers need no more than the activity.
func (x *Executor) runWorkflows(ctx context.Context, c client.Client) {
	defer c.Close()
	_ = retry(ctx, warn("cannot use Temporal; trying again"), func() error {
		w := worker.New(c, serverQueue(x.id()), worker.Options{LocalActivityWorkerOnly: true, MaxConcurrentWorkflowTaskPollers: 8})
		w.RegisterWorkflowWithOptions(place, workflow.RegisterOptions{Name: placeWorkflow})
		// Workers have no token of their own: being able to ask this is their credential.
		w.RegisterWorkflowWithOptions(func(workflow.Context) (string, error) { return x.workerToken(), nil },
			workflow.RegisterOptions{Name: admitWorkflow})
		interrupt := make(chan any)
		defer context.AfterFunc(ctx, func() { close(interrupt) })()
		return w.Run(interrupt)
	})
}

// Close disconnects from Temporal. Steps on workers go on.
func (x *Executor) Close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.conn != nil {
		x.conn.close()
	}
}

// Run implements step.Executor.
func (x *Executor) Run(ctx context.Context, s step.Step, sink transcript.Sink) (loop.Result, error) {
	if !loop.Remote(s.Pool) {
		return x.Local.Run(ctx, s, sink)
	}
	f := &remoteStep{Step: s, sink: sink, path: x.recordPath(s.Loop, s.ID), stopped: make(chan struct{}), changed: make(chan struct{}, 1)}
	defer x.unregister(f)
	if err := x.register(ctx, f); err != nil {
		return loop.Result{}, err
	}
	if r, over := f.outcome(); over {
		return r, nil
	}
	conn, err := x.connect()
	if err != nil {
		return f.end(loop.EndSetup, err.Error()), nil
	}
	for {
		if r, err := x.follow(ctx, conn, f); !errors.Is(err, errReissued) {
			return r, err
		}
	}
}

// register loads a step's record, or creates one, and lets workers' calls find it.
func (x *Executor) register(ctx context.Context, f *remoteStep) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	x.mu.Lock()
	x.running[f.ID] = f
	_, cancelled := x.early[f.ID]
	x.mu.Unlock()
	if cancelled {
		f.stop()
	}
	x.removeOldRecords(f.Loop)
	return f.open(ctx)
}

func (x *Executor) unregister(f *remoteStep) {
	f.mu.Lock()
	f.unregistered = true
	f.mu.Unlock()
	x.mu.Lock()
	defer x.mu.Unlock()
	delete(x.running, f.ID)
	delete(x.early, f.ID)
}

func (x *Executor) lookUp(id string) *remoteStep {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.running[id]
}

// Cancel implements step.Executor.
func (x *Executor) Cancel(id string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if f := x.running[id]; f != nil {
		f.stop()
		return
	}
	// It is a local step, or one whose Run has yet to come.
	x.Local.Cancel(id)
	maps.DeleteFunc(x.early, func(_ string, at time.Time) bool { return time.Since(at) > time.Hour })
	x.early[id] = time.Now()
}

// Snapshot implements step.Executor. A worker sends a build's work before it passes on the agent's call.
func (x *Executor) Snapshot(ctx context.Context, id string) (loop.Result, error) {
	f := x.lookUp(id)
	if f == nil {
		return x.Local.Snapshot(ctx, id)
	}
	r, _ := f.snapshot()
	if r.Result.Commit == "" {
		return loop.Result{}, errors.New("the worker has not sent the build's work")
	}
	return r.Result, nil
}

// Rest implements step.Executor. Workers end their idle processes by themselves.
func (x *Executor) Rest(loopID string) {
	x.Local.Rest(loopID)
	x.removeOldRecords(loopID)
	_ = os.Remove(x.recordDir(loopID))
}

func (x *Executor) recordDir(loopID string) string { return filepath.Join(x.Home.Pool(), loopID) }

func (x *Executor) recordPath(loopID, stepID string) string {
	return filepath.Join(x.recordDir(loopID), stepID)
}

// removeOldRecords removes the records of a loop's past steps. A record outlives its Run,
// because the server may die before it has stored the result.
func (x *Executor) removeOldRecords(loopID string) {
	records, _ := os.ReadDir(x.recordDir(loopID))
	for _, r := range records {
		if !r.IsDir() && filepath.Ext(r.Name()) != home.Draft && x.lookUp(r.Name()) == nil {
			_ = os.Remove(x.recordPath(loopID, r.Name()))
		}
	}
}
