package engine_test

import (
	"context"
	"os"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/engine/machine"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
)

// testServer is an engine with its operations, on a home that outlives restarts.
type testServer struct {
	*ops.Ops
	engine.Options
	engine   *engine.Engine
	t        testing.TB
	project  string
	shutDown func()
}

func startServer(t testing.TB, executor step.Executor, project, settings string) *testServer {
	h := home.At(t.TempDir())
	if err := os.WriteFile(h.Config, []byte("notices: {desktop: false}\n"+settings), 0o600); err != nil {
		t.Fatal(err)
	}
	records, err := store.Open(t.Context(), h.Database())
	if err != nil {
		t.Fatal(err)
	}
	m := &machine.Machine{
		Home:       h,
		Store:      records,
		Config:     config.Open(h.Config),
		Workspaces: step.NewLocal(h, ""),
		Env:        []string{"PATH=" + os.Getenv("PATH")},
	}
	o := &testServer{t: t, project: project, Options: engine.Options{Machine: m, Executor: executor, Resume: true}}
	o.boot()
	t.Cleanup(func() {
		o.shutDown()
		records.Close()
	})
	return o
}

// load makes a new engine, and does not start it.
func (o *testServer) load() {
	ctx, cancel := context.WithCancel(o.t.Context())
	e, err := engine.New(ctx, o.Options)
	if err != nil {
		o.t.Fatal(err)
	}
	o.engine = e
	o.Ops = ops.New(ctx, e, o.Machine, nil)
	o.shutDown = func() {
		cancel()
		e.Wait()
	}
}

func (o *testServer) boot() {
	o.load()
	o.Start()
}

func lookSpec(name, when, zone string) spec.Spec {
	s := spec.Defaults(spec.KindScheduled)
	s.Name, s.Text, s.Agent, s.Permission, s.Schedule, s.TZ = name, "Look", "cmd:true", spec.Full, when, zone
	return s
}

func (o *testServer) schedule(name, when, zone string) string {
	made, err := o.Create(o.t.Context(), loop.Owner, ops.Creation{Dir: o.project, Spec: lookSpec(name, when, zone)})
	if err != nil {
		o.t.Fatal(err)
	}
	return made.View.ID
}

func (o *testServer) statuses(id string) (statuses []string) {
	synctest.Wait()
	runs, err := o.Runs(o.t.Context(), ops.Ref{Name: id})
	if err != nil {
		o.t.Fatal(err)
	}
	for _, r := range slices.Backward(runs) {
		statuses = append(statuses, string(r.Status))
	}
	return statuses
}
