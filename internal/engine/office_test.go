package engine

import (
	"context"
	"os"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
)

// office is a home whose engine can be stopped and started.
type office struct {
	*Engine
	t        testing.TB
	project  string
	shutDown func()
}

func openOffice(t testing.TB, executor step.Executor, project, settings string) *office {
	h := home.At(t.TempDir())
	if err := os.WriteFile(h.Config, []byte("notices: {desktop: false}\n"+settings), 0o600); err != nil {
		t.Fatal(err)
	}
	records, err := store.Open(t.Context(), h.Database())
	if err != nil {
		t.Fatal(err)
	}
	o := &office{t: t, project: project}
	o.Engine = &Engine{Options: Options{
		Home: h, Store: records, Config: config.Open(h.Config), Executor: executor, Workspaces: step.NewLocal(h, ""),
		Env: []string{"PATH=" + os.Getenv("PATH")}, Resume: true,
	}}
	o.boot()
	t.Cleanup(func() { o.shutDown(); records.Close() })
	return o
}

func (o *office) boot() {
	ctx, cancel := context.WithCancel(o.t.Context())
	e, err := New(ctx, o.Options)
	if err != nil {
		o.t.Fatal(err)
	}
	o.Engine, o.shutDown = e, func() { cancel(); e.Wait() }
	e.Start()
}

func lookSpec(name, when, zone string) loop.Spec {
	s := loop.Defaults(loop.KindScheduled)
	s.Name, s.Text, s.Agent, s.Permission, s.Schedule, s.TZ = name, "Look", "cmd:true", loop.Full, when, zone
	return s
}

func (o *office) schedule(name, when, zone string) string {
	made, err := o.Create(o.t.Context(), loop.Owner, Creation{Dir: o.project, Spec: lookSpec(name, when, zone)})
	if err != nil {
		o.t.Fatal(err)
	}
	return made.View.ID
}

func (o *office) statuses(id string) (statuses []string) {
	synctest.Wait()
	runs, err := o.Runs(o.t.Context(), Ref{Name: id})
	if err != nil {
		o.t.Fatal(err)
	}
	for _, r := range slices.Backward(runs) {
		statuses = append(statuses, string(r.Status))
	}
	return statuses
}
