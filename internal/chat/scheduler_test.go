package chat

import (
	"testing"
	"time"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/loop"
)

func TestIntervals(t *testing.T) {
	scenario(t, "a delay counts from the end of the tick before", func(f *fixture) {
		f.loop("1m a")
		f.after(150*time.Second, "a@0s a@1m10s a@2m20s")
	})
	scenario(t, "a tick waits for the turn and the queue, and a message moves no later tick", func(f *fixture) {
		f.do(rules.Typed{Text: "x"})
		f.loop("1m a")
		f.do(rules.Typed{Text: "y"})
		pass(40 * time.Second)
		f.do(rules.Typed{Text: "z"})
		f.after(time.Minute, "x@0s y@10s a@20s z@40s a@1m30s")
	})
	scenario(t, "after a night's sleep, one overdue tick runs", func(f *fixture) {
		f.loop("1h a")
		pass(20 * time.Second)
		f.locked(func() { f.slept = 8 * time.Hour })
		f.after(time.Hour, "a@0s a@40s")
	})
	scenario(t, "after a sleep past the end, none runs", func(f *fixture) {
		f.loop("1h a")
		pass(20 * time.Second)
		f.locked(func() { f.slept = 13 * time.Hour })
		f.after(2*time.Hour, "a@0s")
		f.loopIs("none", "end time")
	})
	scenario(t, "the agent cannot change the pace, and can end it when asked", func(f *fixture) {
		f.agent(f.tool(rules.Wakeup{Seconds: 600}, false, reply("LOOP_NEXT: done")), reply(""),
			f.tool(rules.Wakeup{Cancel: true, Reason: "as asked"}, true, reply("")))
		f.loop("1m a")
		pass(90 * time.Second)
		f.do(rules.Typed{Text: "stop"})
		f.after(time.Hour, "a@0s a@1m10s stop@1m30s")
		f.loopIs("none", "as asked")
	})
	scenario(t, "two chats have a loop each", func(f *fixture) {
		other := newFixture(f.t)
		f.loop("1m a")
		other.loop("30s b")
		f.do(rules.Stop{})
		other.after(45*time.Second, "b@0s b@40s")
		f.after(time.Hour, "a@0s")
	})
}

func TestAForgottenLoopEnds(t *testing.T) {
	for line, life := range map[string]time.Duration{
		"1h a": 12 * time.Hour, "61m a": 7 * 24 * time.Hour, "--until 3d 1h a": 72 * time.Hour,
		"1d a --until 90s": 90 * time.Second, "paused": 12 * time.Hour,
	} {
		scenario(t, line, func(f *fixture) {
			f.loop(line)
			pass(life - time.Second)
			if f.scheduler.current().Loop == nil {
				f.t.Error("it ended early")
			}
			pass(time.Second)
			f.loopIs("none", "end time")
		})
	}
}

func TestTheAgentSetsThePace(t *testing.T) {
	scenario(t, "by tool, clamped, or by its last line", func(f *fixture) {
		f.agent(
			f.tool(rules.Wakeup{Seconds: 5}, true, reply("LOOP_NEXT: done")), f.tool(rules.Wakeup{Seconds: 1e30}, true, reply("")),
			reply("Not yet.\nLOOP_NEXT: 30s\n"), reply("LOOP_NEXT: done - it has migrated"))
		f.loop("a")
		f.after(5*time.Hour, "a@0s a@1m10s a@1h1m20s a@1h2m")
		f.loopIs("none", "it has migrated")
	})
	for line, why := range map[string]string{
		"All well.": "no decision", "```\nLOOP_NEXT: 5m": "no decision", "LOOP_NEXT: 5m\nBye.": "no decision",
		"LOOP_NEXT: 29s": "30s to 1d", "LOOP_NEXT: 1h 30m": "invalid",
	} {
		scenario(t, line, func(f *fixture) {
			f.agent(f.tool(rules.Wakeup{Seconds: 60}, true, reply("")), f.tool(rules.Wakeup{}, false, reply(line)))
			f.loop("a")
			f.after(5*time.Hour, "a@0s a@1m10s")
			f.loopIs("paused", why)
		})
	}
	scenario(t, "a typed message cannot schedule", func(f *fixture) {
		f.agent(reply("LOOP_NEXT: 1h"), f.tool(rules.Wakeup{Seconds: 60}, false, reply("LOOP_NEXT: 30s")))
		f.loop("a")
		f.do(rules.Typed{Text: "x"})
		f.after(59*time.Minute, "a@0s x@10s")
	})
	scenario(t, "a replaced loop's tick has no say in the new one", func(f *fixture) {
		f.agent(f.tool(rules.Wakeup{Cancel: true}, false, reply("LOOP_NEXT: done")), reply("LOOP_NEXT: 1m"))
		f.loop("a")
		f.loop("b")
		f.after(time.Hour, "a@0s b@10s b@1m20s")
	})
}

func TestATickWaitsOutAnOutage(t *testing.T) {
	scenario(t, "with growing pauses", func(f *fixture) {
		f.agent(fail(loop.EndOutage), fail(loop.EndOutage), reply("Back"))
		f.loop("1d a")
		f.after(time.Hour, "a@0s a@25s a@1m5s")
	})
}

func TestWhatPausesALoop(t *testing.T) {
	for _, end := range []loop.End{loop.EndFailed, loop.EndUsageLimit, loop.EndBilling, loop.EndOverBudget} {
		scenario(t, string(end), func(f *fixture) {
			f.agent(f.tool(rules.Wakeup{Seconds: 60}, true, fail(end)))
			f.loop("a")
			pass(time.Hour)
			f.do(rules.Typed{Text: "x"})
			f.after(time.Hour, "a@0s x@1h")
			f.loopIs("paused", "no luck")
			f.loop("1d b")
			f.after(time.Hour, "a@0s x@1h b@2h")
		})
	}
	for why, conditions := range map[string]rules.Conditions{
		"model": {Model: "m"}, "workspace": {Workspace: "w"}, "folders": {Folders: "f"}, "skill": {Skill: "s"},
	} {
		scenario(t, why+" while a tick is due", func(f *fixture) {
			f.do(rules.Typed{Text: "x"})
			f.loop("30s a")
			f.locked(func() { f.conditions = conditions })
			pass(time.Minute)
			f.locked(func() { f.conditions = rules.Conditions{} })
			f.after(time.Hour, "x@0s")
			f.loopIs("paused", why)
		})
	}
	scenario(t, "a login failure clears it", func(f *fixture) {
		f.agent(fail(loop.EndLogin))
		f.loop("30s a")
		f.after(time.Hour, "a@0s")
		f.loopIs("none", "signed out")
	})
}

func TestStopping(t *testing.T) {
	scenario(t, "ending the loop lets its turn finish", func(f *fixture) {
		f.loop("30s a")
		f.do(rules.EndLoop{Why: "enough"})
		f.do(rules.Typed{Text: "x"})
		f.after(time.Hour, "a@0s x@10s")
	})
	scenario(t, "a tick that is due does not fire once the loop has ended", func(f *fixture) {
		f.do(rules.Typed{Text: "x"})
		f.loop("30s a")
		f.do(rules.EndLoop{Why: "enough"})
		f.after(time.Hour, "x@0s")
	})
	scenario(t, "stop ends the turn, the queue and the loop", func(f *fixture) {
		f.loop("30s a")
		f.do(rules.Typed{Text: "x"})
		f.do(rules.Stop{})
		f.do(rules.Typed{Text: "y"})
		f.after(time.Hour, "a@0s y@0s")
		f.loopIs("none", "Dropped 1 queued message")
	})
	scenario(t, "a turn that was stopped does not pause the next loop", func(f *fixture) {
		f.do(rules.Typed{Text: "x"})
		f.scheduler.mustApply(rules.Stop{})
		f.loop("30s a")
		f.after(45*time.Second, "x@0s a@0s a@40s")
	})
}
