package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// fixture is a scheduler in a synctest bubble, whose agent takes ten seconds a turn.
type fixture struct {
	t         *testing.T
	scheduler scheduler
	start     time.Time

	mu sync.Mutex
	// slept is how far the wall clock has moved while timers stood still.
	slept      time.Duration
	conditions rules.Conditions
	// script holds what the agent does at the end of its next turns.
	script []func() loop.Result
	turns  []string
	said   []string
}

const turnTime = 10 * time.Second

func scenario(t *testing.T, name string, play func(*fixture)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { play(newFixture(t)) }) })
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, start: time.Now()}
	f.scheduler = scheduler{
		now:        func() (now time.Time) { f.locked(func() { now = time.Now().Add(f.slept) }); return now },
		conditions: func(string) (g rules.Conditions) { f.locked(func() { g = f.conditions }); return g },
		say:        func(_ loop.Tone, line string) { f.locked(func() { f.said = append(f.said, line) }) },
		answer:     f.answer,
		changed:    func(_, _ rules.State) {},
	}
	t.Cleanup(func() { f.scheduler.stopAndWait("the test is over") })
	return f
}

func (f *fixture) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *fixture) answer(ctx context.Context, m rules.Message) loop.Result {
	act := reply("")
	f.locked(func() {
		f.turns = append(f.turns, fmt.Sprintf("%s@%s", m.Text, spec.Duration(time.Since(f.start))))
		if len(f.script) > 0 {
			act, f.script = f.script[0], f.script[1:]
		}
	})
	select {
	case <-ctx.Done():
		return loop.Result{End: loop.EndStopped}
	case <-time.After(turnTime):
		return act()
	}
}

func reply(line string) func() loop.Result {
	return func() loop.Result { return loop.Result{End: loop.EndFinished, Reply: line} }
}

func fail(end loop.End) func() loop.Result {
	return func() loop.Result { return loop.Result{End: end, Error: "no luck"} }
}

// tool calls schedule_wakeup, which must go as expected, before the turn ends.
func (f *fixture) tool(w rules.Wakeup, accepted bool, then func() loop.Result) func() loop.Result {
	return func() loop.Result {
		if err := f.scheduler.apply(w); (err == nil) != accepted {
			f.t.Errorf("%+v: %v", w, err)
		}
		return then()
	}
}

func (f *fixture) agent(turns ...func() loop.Result) { f.locked(func() { f.script = turns }) }

func (f *fixture) do(event rules.Event) {
	f.t.Helper()
	if err := f.scheduler.apply(event); err != nil {
		f.t.Fatal(err)
	}
	synctest.Wait()
}

func (f *fixture) loop(line string) {
	f.t.Helper()
	command, err := rules.ParseLoop(line, f.scheduler.now())
	if err != nil {
		f.t.Fatal(err)
	}
	f.do(rules.StartLoop{Command: command, Conditions: f.scheduler.conditions("")})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// after lets time pass, and checks every turn that has begun.
func (f *fixture) after(d time.Duration, turns string) {
	f.t.Helper()
	pass(d)
	f.locked(func() {
		if got := strings.Join(f.turns, " "); got != turns {
			f.t.Errorf("turns: %s\n want: %s", got, turns)
		}
	})
}

// loopIs checks that the loop is "none", "paused" or "on", and what was said of it.
func (f *fixture) loopIs(want, words string) {
	f.t.Helper()
	got := "on"
	if l := f.scheduler.current().Loop; l == nil {
		got = "none"
	} else if l.Paused != "" {
		got = "paused"
	}
	f.locked(func() {
		if got != want || !slices.ContainsFunc(f.said, func(s string) bool { return strings.Contains(s, words) }) {
			f.t.Errorf("the loop is %s, want %s, with %q among %q", got, want, words, f.said)
		}
	})
}
