package engine_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/token"
	"github.com/rondo/rondo/internal/transcript"
)

var engineSeeds = flag.Int("engine-seeds", 2, "how many days of loops to simulate")

// randomExecutor is an executor whose steps take random times and come to random ends.
// Like a pool it outlives the engine, and it keeps the record that the engine is held to.
type randomExecutor struct {
	t *testing.T
	// snapshots are real commits; the checks pass on those at odd places.
	snapshots []loop.Result
	// server is where a judge sends its verdicts.
	server atomic.Pointer[ops.Ops]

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

func (*randomExecutor) Snapshot(context.Context, string) (loop.Result, error) {
	return loop.Result{}, errors.ErrUnsupported
}

func (d *randomExecutor) enter(s step.Step) (leave func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if other := d.busy[s.Loop]; other != "" {
		d.t.Errorf("%s began while %s was in the workspace", s.ID, other)
	}
	if d.begun[s.ID] && !s.Rejoin {
		d.t.Errorf("%s was begun twice", s.ID)
	}
	d.busy[s.Loop] = s.ID
	d.begun[s.ID] = true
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
		r = d.turn(s)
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
	switch {
	case s.Turn != nil && s.Turn.Role == spec.RoleJudge:
		d.judge(s)
	case s.Round != nil && !s.Round.Originals:
		r.Checks = []loop.CheckResult{{ID: s.Round.Checks[0].ID, Passed: d.check(s)}}
	}
	return r, nil
}

// turn costs a dollar if its agent reports any cost, and says so only at its end.
func (d *randomExecutor) turn(s step.Step) (r loop.Result) {
	if s.Turn.Role == spec.RoleBuild {
		r = d.snapshots[d.roll(len(d.snapshots))]
	}
	ends := []loop.End{loop.EndFinished, loop.EndFinished, loop.EndFinished, loop.EndFailed, loop.EndUsageLimit, loop.EndOutage, loop.EndLost}
	r.End = ends[d.roll(7)]
	if s.Turn.Profile.Agent == paidAgent && !s.Rejoin {
		r.Usage.CostUSD = 1
	}
	return r
}

// check passes on every other snapshot. On the branch itself, which baselines and guards see, it is a toss-up.
func (d *randomExecutor) check(s step.Step) bool {
	green := d.roll(2) == 0
	if i := slices.IndexFunc(d.snapshots, func(r loop.Result) bool { return r.Commit == s.Commit }); i >= 0 {
		green = i%2 == 1
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.confirmed[s.Loop+s.Commit+s.Round.Checks[0].Run] = green && s.Round.Clean
	return green
}

func (d *randomExecutor) judge(s step.Step) {
	server := d.server.Load()
	claim := token.Claim{Role: spec.RoleJudge, Loop: s.Loop, Step: engine.WorkID(s.Loop, s.ID)}
	l, err := server.LoopOf(claim)
	if err != nil {
		return // The loop has been removed.
	}
	submit := loop.Submit{About: loop.About{Step: claim.Step}}
	for _, c := range l.Goal.Where(loop.CheckJudge, loop.Pending) {
		submit.Verdicts = append(submit.Verdicts, loop.Verdict{Check: c.ID, Pass: d.roll(3) > 0, Reason: "So"})
	}
	if err := server.SendFromAgent(claim, submit); err != nil && !engine.Refused(err) {
		d.t.Error(err)
	}
}

const (
	paidAgent   = "acp:true"
	dailyBudget = 8
)

func TestEngineSimulation(t *testing.T) {
	for seed := range uint64(*engineSeeds) {
		repo := gittest.New(t, gittest.Files{"n": "base"})
		d := &randomExecutor{
			t:         t,
			random:    rand.New(rand.NewPCG(seed, 0)),
			begun:     map[string]bool{},
			busy:      map[string]string{},
			stops:     map[string]chan struct{}{},
			confirmed: map[string]bool{},
		}
		base := repo.Head()
		for i := range 5 {
			commit := repo.Commit("snapshot", gittest.Files{"n": fmt.Sprint(i)})
			d.snapshots = append(d.snapshots, loop.Result{Commit: commit, Tree: repo.Git("rev-parse", "HEAD^{tree}")})
			repo.Git("reset", "--hard", base)
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { simulateDay(t, d, repo, rand.New(rand.NewPCG(seed, 1))) })
			t.Log("steps of each kind:", d.kinds())
		})
	}
}

func (d *randomExecutor) kinds() map[string]int {
	kinds := map[string]int{}
	for id := range d.begun {
		kinds[id[strings.IndexByte(id, '.')+1:strings.LastIndexByte(id, '-')]]++
	}
	return kinds
}

// person does random things to a project's loops.
type person struct {
	*testServer
	executor *randomExecutor
	repo     *gittest.Repo
	random   *rand.Rand
	// made holds the names of the loops that must still exist.
	made map[string]bool
}

func simulateDay(t *testing.T, d *randomExecutor, repo *gittest.Repo, random *rand.Rand) {
	o := startServer(t, d, repo.Dir, fmt.Sprint("queue: {slots: 2, max_attention: 99}\ndaily_budget: ", dailyBudget))
	d.server.Store(o.Ops)
	p := person{testServer: o, executor: d, repo: repo, random: random, made: map[string]bool{}}
	for range 120 {
		if err := p.act(); err != nil && !engine.Refused(err) {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.IntN(3)*random.IntN(400)) * time.Second)
		d.audit(o)
	}

	time.Sleep(5 * 24 * time.Hour)
	d.audit(o)
	if o.engine.Needed() {
		t.Error("a loop has not come to rest in five days")
	}
	for name := range p.made {
		if _, err := o.Resolve(ops.Ref{Dir: repo.Dir, Name: name}); err != nil {
			t.Errorf("a loop was lost: %v", err)
		}
	}
}

// act picks a loop by a name that may be taken, free, a guard's or a repair's.
func (p person) act() (err error) {
	ctx := p.t.Context()
	names := []string{"a", "b", "c", "d", "guard"}
	for _, repair := range p.Loops(func(l *loop.Loop) bool { return l.Parent != "" && l.State != loop.Done }) {
		names = append(names, repair.Slug)
	}
	slices.Sort(names)
	ref := ops.Ref{Dir: p.project, Name: names[p.random.IntN(len(names))]}
	switch p.random.IntN(16) {
	case 0, 1, 2:
		return p.create(ref.Name)
	case 3:
		_, err = p.Remove(ref, false)
		delete(p.made, ref.Name)
	case 4:
		p.shutDown()
		time.Sleep(time.Duration(p.random.IntN(8)) * time.Hour)
		p.Resume = p.random.IntN(2) == 0
		p.load()
		p.executor.server.Store(p.Ops)
		p.Start()
	case 5, 6, 7:
		p.repo.Commit("move on", gittest.Files{"m": fmt.Sprint(p.random.Int())})
		if err := p.create("guard"); err != nil && !engine.Refused(err) {
			return err
		}
		_, err = p.Send(ops.Ref{Dir: p.project, Name: "guard"}, ops.Caller{}, loop.Start{})
	case 8, 9:
		shown, err := p.Show(ctx, ref)
		if err != nil {
			return err
		}
		shown.Spec.Check = []spec.Command{{Run: fmt.Sprint("true ", p.random.IntN(3))}}
		_, err = p.Edit(ctx, ref, ops.Caller{}, shown.Spec, nil)
		return err
	default:
		events := []loop.Event{loop.Pause{}, loop.Stop{}, loop.Resume{}, loop.Resume{}, loop.SendBack{Text: "Again"}}
		_, err = p.Send(ref, ops.Caller{}, events[p.random.IntN(len(events))])
	}
	return err
}

func (p person) create(name string) error {
	c := ops.Creation{Dir: p.project, Spec: guardSpec(name)}
	if name != "guard" {
		c.Spec = c.Spec.Derive(spec.KindGoal)
		c.Spec.Name = name
		c.Spec.Text = "Goal"
		c.Spec.Agent = paidAgent
		c.Then = []ops.Then{ops.ThenStart, ops.ThenQueue}[p.random.IntN(2)]
	}
	_, err := p.Create(p.t.Context(), loop.Owner, c)
	if err == nil {
		p.made[name] = true
	}
	return err
}

func (d *randomExecutor) audit(o *testServer) {
	synctest.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, l := range o.Loops(func(*loop.Loop) bool { return true }) {
		waitsForBudget := o.engine.Handle(l.ID).Live().Activity != ""
		repairs := o.Loops(func(child *loop.Loop) bool { return child.Parent == l.ID && child.State != loop.Done })
		switch {
		case l.State == loop.Review && !d.confirmed[l.ID+l.Commit+l.Spec.Check[0].Run]:
			d.t.Errorf("%s is in review, and its check was not confirmed at that commit", l.Slug)
		case (l.ActiveStep == nil || waitsForBudget) != (d.busy[l.ID] == ""):
			d.t.Errorf("%s has %+v as its step, and the executor runs %q", l.Slug, l.ActiveStep, d.busy[l.ID])
		case l.Goal != nil && l.Goal.Iteration > l.Spec.MaxIterations:
			d.t.Errorf("%s is past its limit", l.Slug)
		case len(repairs) > 1 || len(repairs) != len(l.Children) || len(repairs) == 1 && l.Children[0] != repairs[0].AsChild():
			d.t.Errorf("%s has %d open repairs, and knows of %+v", l.Slug, len(repairs), l.Children)
		}
	}
	for id, running := range d.busy {
		if o.engine.Handle(id) == nil {
			d.t.Errorf("%s outlived its loop", running)
		}
	}
	days, err := o.Spend(o.t.Context(), 7)
	if err != nil || slices.ContainsFunc(days, func(day loop.DaySpend) bool { return day.CostUSD > dailyBudget }) {
		d.t.Errorf("the days cost %+v: %v", days, err)
	}
}
