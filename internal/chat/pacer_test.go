package chat

import (
	"testing"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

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
