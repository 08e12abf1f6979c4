package engine_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	engine "github.com/rondo/rondo/internal/engine/core"
	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

var engineSeeds = flag.Int("engine-seeds", 2, "how many days of goal loops to simulate")

// randomExecutor is an executor whose steps take random times and come to random ends.
// Like a pool it outlives the engine, and it keeps the ledger that the engine is held to.
type randomExecutor struct {
	t *testing.T
	// snapshots are real commits; the checks pass on those at odd places.
	snapshots []loop.Result

	mu        sync.Mutex
	random    *rand.Rand
	begun     map[string]bool
	busy      map[string]string
	stops     map[string]chan struct{}
	confirmed map[string]bool
}

func (d *randomExecutor) roll(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.random.IntN(n)
}

func (d *randomExecutor) stop(id string) chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stops[id] == nil {
		d.stops[id] = make(chan struct{}, 1)
	}
	return d.stops[id]
}

func (d *randomExecutor) Cancel(id string) {
	select {
	case d.stop(id) <- struct{}{}:
	default:
	}
}

func (d *randomExecutor) Rest(string) {}

func (d *randomExecutor) enter(s step.Step) (leave func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if other := d.busy[s.Loop]; other != "" {
		d.t.Errorf("%s began while %s was in the workspace", s.ID, other)
	}
	if d.begun[s.ID] && !s.Rejoin {
		d.t.Errorf("%s was begun twice", s.ID)
	}
	d.busy[s.Loop], d.begun[s.ID] = s.ID, true
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.busy, s.Loop)
	}
}

func (d *randomExecutor) Run(ctx context.Context, s step.Step, _ transcript.Sink) (loop.Result, error) {
	defer d.enter(s)()
	r := loop.Result{End: loop.EndFinished}
	if s.Turn != nil {
		r = d.snapshots[d.roll(len(d.snapshots))]
		r.End = []loop.End{loop.EndFinished, loop.EndFinished, loop.EndFinished, loop.EndFailed, loop.EndUsageLimit, loop.EndLost}[d.roll(6)]
	}
	select {
	case <-d.stop(s.ID):
		return r, nil // It says that it finished, and the engine must know better.
	case <-ctx.Done():
		r.End = loop.EndInterrupted
		if d.roll(2) == 0 {
			return loop.Result{}, ctx.Err() // As in a crash, nothing is recorded.
		}
		return r, nil
	case <-time.After(time.Duration(1+d.roll(600)) * time.Second):
	}
	if s.Round != nil && !s.Round.Originals {
		green := false
		for i, snapshot := range d.snapshots {
			green = green || snapshot.Commit == s.Commit && i%2 == 1
		}
		r.Checks = []loop.CheckResult{{ID: s.Round.Checks[0].ID, Passed: green}}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.confirmed[s.Loop+s.Commit] = green && s.Round.Clean
	}
	return r, nil
}

func TestEngineSimulation(t *testing.T) {
	for seed := range uint64(*engineSeeds) {
		repo := gittest.New(t, gittest.Files{"n": "base"})
		d := &randomExecutor{
			t: t, random: rand.New(rand.NewPCG(seed, 0)),
			begun: map[string]bool{}, busy: map[string]string{}, stops: map[string]chan struct{}{}, confirmed: map[string]bool{},
		}
		base := repo.Head()
		for i := range 5 {
			commit := repo.Commit("snapshot", gittest.Files{"n": fmt.Sprint(i)})
			d.snapshots = append(d.snapshots, loop.Result{Commit: commit, Tree: repo.Git("rev-parse", "HEAD^{tree}")})
			repo.Git("reset", "--hard", base)
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { simulateDay(t, d, repo.Dir, rand.New(rand.NewPCG(seed, 1))) })
		})
	}
}

func simulateDay(t *testing.T, d *randomExecutor, project string, random *rand.Rand) {
	o := startServer(t, d, project, "queue: {slots: 2, max_attention: 99}\n")

	made := map[string]bool{}
	for range 150 {
		ref := ops.Ref{Dir: project, Name: fmt.Sprint("loop-", random.IntN(6))}
		var err error
		switch random.IntN(12) {
		case 0, 1, 2:
			spec := loop.Defaults(loop.KindGoal)
			spec.Name, spec.Text, spec.Agent, spec.Permission, spec.Check = ref.Name, "Goal", "cmd:true", loop.Full, []loop.Command{{Run: "true"}}
			_, err = o.Create(t.Context(), loop.Owner, ops.Creation{Dir: project, Spec: spec, Then: []ops.Then{ops.ThenStart, ops.ThenQueue}[random.IntN(2)]})
			made[ref.Name] = made[ref.Name] || err == nil
		case 3:
			_, err = o.Remove(ref, false)
			delete(made, ref.Name)
		case 4:
			o.shutDown()
			time.Sleep(time.Duration(random.IntN(8)) * time.Hour)
			o.Resume = random.IntN(2) == 0
			o.boot()
		default:
			events := []loop.Event{loop.Pause{}, loop.Stop{}, loop.Resume{}, loop.Resume{}, loop.SendBack{Text: "Again"}}
			_, err = o.Send(ref, ops.Caller{}, events[random.IntN(len(events))])
		}
		if err != nil && !engine.Refused(err) {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.IntN(3)*random.IntN(400)) * time.Second)
		d.audit(o.engine)
	}

	time.Sleep(3 * 24 * time.Hour)
	d.audit(o.engine)
	if o.engine.Needed() {
		t.Error("a loop has not come to rest in three days")
	}
	for name, exists := range made {
		if _, err := o.Resolve(ops.Ref{Dir: project, Name: name}); exists && err != nil {
			t.Errorf("a loop was lost: %v", err)
		}
	}
}

func (d *randomExecutor) audit(e *engine.Engine) {
	synctest.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, l := range e.Loops(func(*loop.Loop) bool { return true }) {
		switch {
		case l.State == loop.Review && !d.confirmed[l.ID+l.Commit]:
			d.t.Errorf("%s is in review at a commit that was not confirmed", l.Slug)
		case (l.Work == nil) != (d.busy[l.ID] == ""):
			d.t.Errorf("%s has %+v as its step, and the executor runs %q", l.Slug, l.Work, d.busy[l.ID])
		case l.Goal.Iteration > l.Spec.MaxIterations:
			d.t.Errorf("%s is past its limit", l.Slug)
		}
	}
	for id, running := range d.busy {
		if e.Handle(id) == nil {
			d.t.Errorf("%s outlived its loop", running)
		}
	}
}
