package crash

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
)

var (
	kills = flag.Int("kills", 40, "how many times to kill the server")
	seed  = flag.Uint64("seed", 1, "the seed of the first world")
)

// killsPerWorld keeps a project small enough to check whole after every kill.
const killsPerWorld = 20

// tally counts what the faults met, to show that they did not all miss.
type tally struct {
	sync.Mutex
	hits map[string]int
}

func (t *tally) add(what string) {
	t.Lock()
	defer t.Unlock()
	t.hits[what]++
}

// faultTimer chooses when a fault happens. Each stage's window shrinks when a fault comes too late
// and grows when it comes in time, so faults cover the stage on any machine.
type faultTimer struct {
	sync.Mutex
	windows map[stage]time.Duration
}

func newFaultTimer() *faultTimer {
	return &faultTimer{windows: map[stage]time.Duration{
		working: time.Second, running: 300 * time.Millisecond, landing: 300 * time.Millisecond, deleting: 50 * time.Millisecond,
	}}
}

// injectFault lets the person act, and runs fault at a random moment meanwhile. It
// returns the stage, and what became of the act.
func (a *faultTimer) injectFault(l *lifecycle, fault func(done <-chan struct{})) (stage, error) {
	now, act := l.next()
	a.Lock()
	moment := time.After(time.Duration(l.random.Float64() * float64(a.windows[now])))
	a.Unlock()

	var err error
	done, change := make(chan struct{}), 1.1
	go func() {
		defer close(done)
		err = act()
	}()
	select {
	case <-moment:
	case <-done:
		change = 0.75
	}
	fault(done)
	<-done
	a.Lock()
	defer a.Unlock()
	a.windows[now] = time.Duration(float64(a.windows[now]) * change)
	return now, err
}

func TestKills(t *testing.T) { killInWorlds(t, *kills, false) }

func TestKillsDuringTaskLists(t *testing.T) { killInWorlds(t, *kills/3, true) }

func killInWorlds(t *testing.T, kills int, lists bool) {
	met, faultTimer := &tally{hits: map[string]int{}}, newFaultTimer()
	t.Cleanup(func() { t.Logf("the kills met: %v", met.hits) })
	for done := 0; done < kills; done += killsPerWorld {
		seed := *seed + uint64(done/killsPerWorld)
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			l := newLifecycle(t, seed, lists)
			for range min(killsPerWorld, kills-done) {
				l.crash(faultTimer, met)
			}
			l.finish()
		})
	}
}

func (l *lifecycle) crash(faultTimer *faultTimer, met *tally) {
	now, err := faultTimer.injectFault(l, func(<-chan struct{}) { l.kill() })
	if err != nil && !errors.Is(err, api.ErrUnreachable) {
		l.T.Fatalf("%s: %v", now, err)
	}
	loops := l.stored()
	switch busy := slices.IndexFunc(loops, func(l loop.Loop) bool { return l.ActiveStep != nil }); {
	case err == nil:
		met.add("a server at rest")
	case busy >= 0:
		met.add(string(loops[busy].ActiveStep.Kind))
	default:
		met.add("a request (" + string(now) + ")")
	}

	// The next server may come while the last one's processes are still ending,
	// and may itself be killed while it recovers.
	orphans := l.processes()
	switch l.random.IntN(4) {
	case 0:
		l.launch()
		time.Sleep(time.Duration(l.random.IntN(300)) * time.Millisecond)
		l.kill()
		met.add("a recovery, as a further kill")
		fallthrough
	case 1:
		l.awaitGone(func(string) bool { return true })
	}
	l.start()
	l.awaitGone(func(process string) bool { return slices.Contains(orphans, process) })

	l.verify()
	if l.view.ID != "" {
		v := l.view
		if v.State == loop.Halted && v.Reason != loop.ReasonInterrupted || v.Error != "" {
			l.T.Fatalf("a crash must only interrupt: %+v", v)
		}
		if lost := l.missing(l.saved()); len(lost) > 0 {
			l.T.Fatalf("%s lacks files that the agent wrote: %v", v.Branch, lost)
		}
	}
	l.checkRepository()
}
