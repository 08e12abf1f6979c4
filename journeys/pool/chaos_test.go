package pool_test

import (
	"flag"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

var loops = flag.Int("loops", 8, "how many loops TestChaos runs")

// TestChaos breaks each part of a pool in turn, whenever another share of the
// iterations is done.
func TestChaos(t *testing.T) {
	const iterations = 3
	f := startCluster(t, "  heartbeat_timeout: 15s\n  snapshot_every: 1s\n")
	const script = `hold start; sleep 0.5; touch "step$RONDO_ITERATION"; echo done`
	for i := range *loops {
		f.until(fmt.Sprint("loop", i), script, "--check", fmt.Sprint("test -e step", iterations), "--hide", "tests/")
	}
	workers := map[string]*process{}
	for _, name := range []string{"a", "b", "c"} {
		workers[name] = f.worker(name)
	}
	f.release("start")
	began := time.Now()

	progress := func() (counted, busy int) {
		for _, v := range call(f, api.List, ops.Filter{}) {
			counted += v.Iteration
			if v.Busy {
				busy++
			}
		}
		return counted, busy
	}
	// catch freezes a worker that is running a step, whichever worker that is.
	catch := func() (name string) {
		f.Await("a worker with a step", func() bool {
			for _, w := range call(f, api.Workers, api.None{}) {
				if len(w.Steps) > 0 && time.Since(w.Steps[len(w.Steps)-1].Since) < 200*time.Millisecond {
					name = w.Name
					workers[name].signal(syscall.SIGSTOP)
					return true
				}
			}
			return false
		})
		return name
	}
	kill := func() {
		name := catch()
		workers[name].kill()
		workers[name] = f.worker(name)
	}
	freeze := func() {
		name := catch()
		// It wakes when its steps have long gone to others.
		w := workers[name]
		time.AfterFunc(25*time.Second, func() { w.signal(syscall.SIGCONT) })
	}
	faults := []func(){kill, freeze, func() { f.server.kill(); f.serve() }, func() { f.temporal.Kill(); f.temporal.Restart() }}
	if *loops >= 50 {
		faults = append(faults, kill, freeze, kill)
	}
	for i, fault := range faults {
		f.Await("progress", func() bool {
			counted, _ := progress()
			return counted >= i**loops*iterations/(len(faults)+2)
		})
		if _, busy := progress(); busy == 0 {
			t.Fatalf("the loops ended before fault %d", i)
		}
		fault()
	}
	for left := *loops; left > 0; {
		before := left
		f.Await("another loop to rest", func() bool { _, left = progress(); return left < before })
	}

	steps, lost := 0, 0
	for i := range *loops {
		name := fmt.Sprint("loop", i)
		v := f.view(name)
		f.equal(name+", with the detail "+v.Detail, fmt.Sprint(v.State, " ", v.Iteration), fmt.Sprint(loop.Review, " ", iterations))
		f.equal(name+"'s branch", f.Sh("echo $(git diff --name-only main "+v.Branch+")"), "step1 step2 step3")
		var counted []int
		for _, r := range f.steps(name) {
			steps++
			if r.Result.End == loop.EndLost {
				lost++
			} else if r.Kind == loop.StepBuild && r.Result.End == loop.EndFinished {
				counted = append(counted, r.Number)
			}
		}
		f.equal(name+"'s finished builds", counted, []int{1, 2, 3})
	}
	if lost == 0 {
		t.Error("no fault hit a step")
	}
	t.Logf("%d loops, %d steps of which %d were lost and run again, %d faults, %s", *loops,
		steps, lost, len(faults), time.Since(began).Round(time.Second))
}
