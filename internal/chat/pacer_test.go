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

func TestIntervals(t *testing.T) {
	story(t, "a delay counts from the end of the tick before", func(r *rig) {
		r.loop("1m a")
		r.after(150*time.Second, "a@0s a@1m10s a@2m20s")
	})
	story(t, "a tick waits for the turn and the queue, and a message moves no later tick", func(r *rig) {
		r.do(loop.Typed{Text: "x"})
		r.loop("1m a")
		r.do(loop.Typed{Text: "y"})
		pass(40 * time.Second)
		r.do(loop.Typed{Text: "z"})
		r.after(time.Minute, "x@0s y@10s a@20s z@40s a@1m30s")
	})
	story(t, "a night's sleep owes one tick", func(r *rig) {
		r.loop("1h a")
		pass(20 * time.Second)
		r.locked(func() { r.slept = 8 * time.Hour })
		r.after(time.Hour, "a@0s a@40s")
	})
	story(t, "a sleep past the end owes none", func(r *rig) {
		r.loop("1h a")
		pass(20 * time.Second)
		r.locked(func() { r.slept = 13 * time.Hour })
		r.after(2*time.Hour, "a@0s")
		r.stands("none", "end time")
	})
	story(t, "the agent cannot change the pace, and can end it when asked", func(r *rig) {
		r.agent(r.tool(loop.Wakeup{Seconds: 600}, false, reply("LOOP_NEXT: done")), reply(""), r.tool(loop.Wakeup{Cancel: true, Reason: "as asked"}, true, reply("")))
		r.loop("1m a")
		pass(90 * time.Second)
		r.do(loop.Typed{Text: "stop"})
		r.after(time.Hour, "a@0s a@1m10s stop@1m30s")
		r.stands("none", "as asked")
	})
	story(t, "two chats have a loop each", func(r *rig) {
		other := newRig(r.t)
		r.loop("1m a")
		other.loop("30s b")
		r.do(loop.Stop{})
		other.after(45*time.Second, "b@0s b@40s")
		r.after(time.Hour, "a@0s")
	})
}

func TestAForgottenLoopEnds(t *testing.T) {
	for text, life := range map[string]time.Duration{
		"1h a": 12 * time.Hour, "61m a": 7 * 24 * time.Hour, "--until 3d 1h a": 72 * time.Hour, "1d a --until 90s": 90 * time.Second, "paused": 12 * time.Hour,
	} {
		story(t, text, func(r *rig) {
			r.loop(text)
			if pass(life - time.Second); r.pacer.talk().Loop == nil {
				r.t.Error("it ended early")
			}
			pass(time.Second)
			r.stands("none", "end time")
		})
	}
}

func TestTheAgentSetsThePace(t *testing.T) {
	story(t, "by tool, clamped, or by its last line", func(r *rig) {
		r.agent(
			r.tool(loop.Wakeup{Seconds: 5}, true, reply("LOOP_NEXT: done")), r.tool(loop.Wakeup{Seconds: 1e30}, true, reply("")),
			reply("Not yet.\nLOOP_NEXT: 30s\n"), reply("LOOP_NEXT: done - it has migrated"))
		r.loop("a")
		r.after(5*time.Hour, "a@0s a@1m10s a@1h1m20s a@1h2m")
		r.stands("none", "it has migrated")
	})
	for text, why := range map[string]string{
		"All well.": "no decision", "```\nLOOP_NEXT: 5m": "no decision", "LOOP_NEXT: 5m\nBye.": "no decision", "LOOP_NEXT: 29s": "30s to 1d", "LOOP_NEXT: 1h 30m": "invalid",
	} {
		story(t, text, func(r *rig) {
			r.agent(r.tool(loop.Wakeup{Seconds: 60}, true, reply("")), r.tool(loop.Wakeup{}, false, reply(text)))
			r.loop("a")
			r.after(5*time.Hour, "a@0s a@1m10s")
			r.stands("paused", why)
		})
	}
	story(t, "a typed message cannot schedule", func(r *rig) {
		r.agent(reply("LOOP_NEXT: 1h"), r.tool(loop.Wakeup{Seconds: 60}, false, reply("LOOP_NEXT: 30s")))
		r.loop("a")
		r.do(loop.Typed{Text: "x"})
		r.after(59*time.Minute, "a@0s x@10s")
	})
	story(t, "a replaced loop's tick has no say in the new one", func(r *rig) {
		r.agent(r.tool(loop.Wakeup{Cancel: true}, false, reply("LOOP_NEXT: done")), reply("LOOP_NEXT: 1m"))
		r.loop("a")
		r.loop("b")
		r.after(time.Hour, "a@0s b@10s b@1m20s")
	})
}

func TestWhatPausesALoop(t *testing.T) {
	for _, end := range []loop.End{loop.EndFailed, loop.EndUsageLimit, loop.EndBilling, loop.EndOverBudget} {
		story(t, string(end), func(r *rig) {
			r.agent(r.tool(loop.Wakeup{Seconds: 60}, true, fail(end)))
			r.loop("a")
			pass(time.Hour)
			r.do(loop.Typed{Text: "x"})
			r.after(time.Hour, "a@0s x@1h")
			r.stands("paused", "no luck")
			r.loop("1d b")
			r.after(time.Hour, "a@0s x@1h b@2h")
		})
	}
	for why, ground := range map[string]loop.Ground{"model": {Model: "m"}, "workspace": {Workspace: "w"}, "folders": {Folders: "f"}, "skill": {Skill: "s"}} {
		story(t, why+" while a tick is due", func(r *rig) {
			r.do(loop.Typed{Text: "x"})
			r.loop("30s a")
			r.locked(func() { r.ground = ground })
			pass(time.Minute)
			r.locked(func() { r.ground = loop.Ground{} })
			r.after(time.Hour, "x@0s")
			r.stands("paused", why)
		})
	}
	story(t, "a login failure clears it", func(r *rig) {
		r.agent(fail(loop.EndLogin))
		r.loop("30s a")
		r.after(time.Hour, "a@0s")
		r.stands("none", "signed out")
	})
}

func TestStopping(t *testing.T) {
	story(t, "ending the loop lets its turn finish", func(r *rig) {
		r.loop("30s a")
		r.do(loop.EndLoop{Why: "enough"})
		r.do(loop.Typed{Text: "x"})
		r.after(time.Hour, "a@0s x@10s")
	})
	story(t, "a tick that is due does not fire once the loop has ended", func(r *rig) {
		r.do(loop.Typed{Text: "x"})
		r.loop("30s a")
		r.do(loop.EndLoop{Why: "enough"})
		r.after(time.Hour, "x@0s")
	})
	story(t, "stop ends the turn, the queue and the loop", func(r *rig) {
		r.loop("30s a")
		r.do(loop.Typed{Text: "x"})
		r.do(loop.Stop{})
		r.do(loop.Typed{Text: "y"})
		r.after(time.Hour, "a@0s y@0s")
		r.stands("none", "Dropped 1 queued message")
	})
	story(t, "a turn that was stopped does not pause the next loop", func(r *rig) {
		r.do(loop.Typed{Text: "x"})
		r.pacer.hear(loop.Stop{})
		r.loop("30s a")
		r.after(45*time.Second, "x@0s a@0s a@40s")
	})
}
