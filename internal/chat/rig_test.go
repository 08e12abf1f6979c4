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

	"github.com/rondo/rondo/internal/loop"
)

// rig is a pacer in a synctest bubble, whose agent takes ten seconds a turn.
type rig struct {
	t     *testing.T
	pacer pacer
	start time.Time

	mu sync.Mutex
	// slept is how far the wall clock has moved while timers stood still.
	slept  time.Duration
	ground loop.Ground
	// script holds what the agent does at the end of its next turns.
	script []func() loop.Result
	turns  []string
	said   []string
}

const turnTime = 10 * time.Second

func story(t *testing.T, name string, tell func(*rig)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { tell(newRig(t)) }) })
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, start: time.Now()}
	r.pacer = pacer{
		now:     func() (now time.Time) { r.locked(func() { now = time.Now().Add(r.slept) }); return now },
		ground:  func(string) (g loop.Ground) { r.locked(func() { g = r.ground }); return g },
		say:     func(_ loop.Tone, text string) { r.locked(func() { r.said = append(r.said, text) }) },
		answer:  r.answer,
		changed: func() {},
	}
	t.Cleanup(func() { r.pacer.halt("the test is over") })
	return r
}

func (r *rig) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *rig) answer(ctx context.Context, m loop.Message) loop.Result {
	act := reply("")
	r.locked(func() {
		r.turns = append(r.turns, fmt.Sprintf("%s@%s", m.Text, loop.Duration(time.Since(r.start))))
		if len(r.script) > 0 {
			act, r.script = r.script[0], r.script[1:]
		}
	})
	select {
	case <-ctx.Done():
		return loop.Result{End: loop.EndStopped}
	case <-time.After(turnTime):
		return act()
	}
}

func reply(text string) func() loop.Result {
	return func() loop.Result { return loop.Result{End: loop.EndFinished, Reply: text} }
}

func fail(end loop.End) func() loop.Result {
	return func() loop.Result { return loop.Result{End: end, Error: "no luck"} }
}

// tool calls schedule_wakeup, which must go as expected, before the turn ends.
func (r *rig) tool(w loop.Wakeup, accepted bool, then func() loop.Result) func() loop.Result {
	return func() loop.Result {
		if err := r.pacer.apply(w); (err == nil) != accepted {
			r.t.Errorf("%+v: %v", w, err)
		}
		return then()
	}
}

func (r *rig) agent(turns ...func() loop.Result) { r.locked(func() { r.script = turns }) }

func (r *rig) do(event loop.Event) {
	r.t.Helper()
	if err := r.pacer.apply(event); err != nil {
		r.t.Fatal(err)
	}
	synctest.Wait()
}

func (r *rig) loop(text string) {
	r.t.Helper()
	order, err := loop.ParseLoop(text, r.pacer.now())
	if err != nil {
		r.t.Fatal(err)
	}
	r.do(loop.Repeat{Order: order, Ground: r.pacer.ground("")})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// after lets time pass, and checks every turn that has begun.
func (r *rig) after(d time.Duration, turns string) {
	r.t.Helper()
	pass(d)
	r.locked(func() {
		if got := strings.Join(r.turns, " "); got != turns {
			r.t.Errorf("turns: %s\n want: %s", got, turns)
		}
	})
}

// stands checks that the loop is "none", "paused" or "on", and what was said of it.
func (r *rig) stands(want, words string) {
	r.t.Helper()
	got := "on"
	if l := r.pacer.talk().Loop; l == nil {
		got = "none"
	} else if l.Paused != "" {
		got = "paused"
	}
	r.locked(func() {
		if got != want || !slices.ContainsFunc(r.said, func(s string) bool { return strings.Contains(s, words) }) {
			r.t.Errorf("the loop is %s, want %s, with %q among %q", got, want, words, r.said)
		}
	})
}
