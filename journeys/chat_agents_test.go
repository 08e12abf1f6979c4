package journeys

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/spec"
)

// These run the real agents' binaries against a scripted model.

func TestRealAgentsPaceALoop(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		model.Script("the migration", agenttest.Say("Halfway.\nLOOP_NEXT: 30s"))
		model.Script("the migration", agenttest.Call("schedule_wakeup", `{"cancel": true, "reason": "it has ended"}`), agenttest.Say("Migrated."))
		model.Script("the deploy", agenttest.Call("schedule_wakeup", `{"delay_seconds": 5, "reason": "it is close"}`), agenttest.Say("Not yet."))
		model.Script("the hang", agenttest.Shell("echo started"), agenttest.Hang())
		model.Script("the key", agenttest.BadKey())
		t.Parallel()

		c := talk(d, "chat", "--agent", agent)
		c.say("/loop watch the migration", "Halfway.", "Next tick in 30s", "the agent ended it: it has ended", "Migrated.")
		requests := model.Requests()
		if len(requests) != 3 || !strings.Contains(requests[1].Prompt, "watch the migration") ||
			!strings.Contains(requests[1].Prompt, "schedule_wakeup") {
			t.Errorf("each tick must have the whole prompt, and there must be no other request: got %d", len(requests))
		}
		if strings.Contains(requests[0].Body, `"name":"CronCreate"`) {
			t.Error("the agent has timers of its own")
		}
		c.say("/loop watch the deploy", "Not yet.", "Next tick in 1m: it is close")
		c.say("/loop 1h the hang", "echo started")
		c.say("/stop", "Loop ended", "Stopped.")
		c.say("/loop 1h the key", "Loop ended after 1 tick: the agent is signed out")
		c.leave(1)
	})
}

func TestRealAgentsScheduleAndContinue(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		model.Script("What did you find", agenttest.Shell("cat finding"), agenttest.Say("A heron."))
		model.Script("each working day", agenttest.Call("list_loops", "{}"),
			agenttest.Call("create_loop", `{"name": "Commits", "instructions": "Survey the commits", "schedule": "weekdays 9:00", "time_zone": `+
				`"Europe/Lisbon", "effort": "heroic"}`),
			agenttest.Call("create_loop",
				`{"name": "Commits", "instructions": "Survey the commits", "schedule": "weekdays 9:00", "time_zone": "Europe/Lisbon"}`),
			agenttest.Say("Saved."))
		model.Script("Survey the commits", agenttest.Shell("echo heron > finding"), agenttest.Say("I saw a kingfisher."))

		c := talk(d, "chat", "--agent", agent, "--permission", "edits")
		c.say("Look over new commits each working day at nine, Lisbon time", "Saved.")
		c.leave(0)
		if !slices.ContainsFunc(model.Requests(), func(r agenttest.Request) bool {
			return strings.Contains(r.Result, "effort: ") && strings.Contains(r.Result, "high")
		}) || !strings.Contains(model.Last().Result, "next_run") {
			t.Errorf("the agent was not told the valid efforts, or the next run: %s", model.Last().Result)
		}
		var got ops.Detail
		d.JSON(&got, 0, "run", "commits")
		if got.TZ != "Europe/Lisbon" || got.Permission != spec.Edits || got.Agent != agent {
			t.Fatalf("%+v", got.View)
		}

		for _, args := range [][]string{{"chat", "--run", "commits"}, {"continue", "commits"}} {
			c = talk(d, append(args, "--permission", "edits")...)
			c.say("What did you find?", "A heron.")
			c.leave(0)
			if r := model.Last(); !strings.Contains(r.Body, "I saw a kingfisher") || !strings.Contains(r.Result, "heron") {
				t.Errorf("%s: the agent lacks the run's conversation or its files: %s", args, r.Result)
			}
		}
		if status := d.Sh("git -C " + latestChat(d).Dir + " status --porcelain"); status != "?? finding" {
			t.Errorf("the worktree has %q", status)
		}
	})
}

func TestRealAgentsTakeATickAsATypedMessage(t *testing.T) {
	for _, agent := range agenttest.Names {
		t.Run(agent, func(t *testing.T) {
			d := rondotest.New(t, map[string]string{"notes.txt": "a kingfisher\n"})
			model := d.ScriptModel()
			model.Script("Typed:", agenttest.Say("Seen once."))
			model.Script("Ticked:", agenttest.Call("schedule_wakeup", `{"delay_seconds": 600, "reason": "no hurry"}`), agenttest.Say("Seen twice."))
			model.Script("Save it", agenttest.Call("create_loop", `{"name": "Saved", "instructions": "Look", "schedule": "manual"}`),
				agenttest.Say("Tried."))
			attached := func() bool { return strings.Contains(model.Last().Body, "a kingfisher") }

			c := talk(d, "chat", "--agent", agent)
			c.say("Typed: read @notes.txt", "Seen once.")
			c.leave(0)
			typed := attached()
			c = talk(d, "chat", "--agent", agent)
			c.say("/loop Ticked: read @notes.txt", "Seen twice.", "Next tick in 10m: no hurry")
			if attached() != typed || agent == "claude" && !typed {
				t.Errorf("the file came with the message: %v; with the tick: %v", typed, attached())
			}
			c.say("Save it", "[y/n]")
			c.say("y", "Tried.")
			if result := model.Last().Result; !strings.Contains(result, "started by hand") || strings.Contains(result, "warnings") {
				t.Errorf("create_loop gave %s", result)
			}
			c.leave(0)
		})
	}
}

func TestRealAgentsAskPlanAndResume(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		d.Write("project/"+map[string]string{"claude": ".claude", "codex": ".agents"}[agent]+"/skills/tidy/SKILL.md",
			"---\nname: tidy\ndescription: Tidies\n---\nSweep the cobwebs.\n")
		model.Script("first file", agenttest.Write("granted", "x\n"), agenttest.Say("Wrote one."))
		model.Script("second file", agenttest.Write("refused", "x\n"), agenttest.Say("Could not."))
		model.Script("make a plan", agenttest.Ask("Tabs?", "Always", "Never"), agenttest.Propose("Indent it all"))
		model.Script("", agenttest.Say("Very well."))

		c := talk(d, "chat", "--agent", agent)
		c.say("Write the first file", "granted", "[y/n]")
		c.say("y", "Allowed", "Wrote one.")
		c.say("Write the second file", "[y/n]")
		c.say("/tidy up")
		c.say("n", "Refused", "Very well.")
		if files := d.Sh("ls"); !strings.Contains(files, "granted") || strings.Contains(files, "refused") {
			t.Errorf("files: %s", files)
		}
		if !strings.Contains(model.Last().Body, "Sweep the cobwebs") {
			t.Error("the skill was not used")
		}
		c.say("/model", "Choose with /model")
		c.say("/plan", "Plan mode is on")
		c.say("Now make a plan", "Tabs?", "2. Never")
		c.say("2", "Answered: Never", "Indent it all", "[y/n]")
		c.say("yes", "Plan approved")
		c.leave(0)

		d.Rondo(0, "server", "stop")
		c = talk(d, "chat", "resume")
		c.say("Anything else?", "Very well.")
		if r := model.Last(); !strings.Contains(r.Body, "Wrote one.") || strings.Contains(r.Prompt, "Wrote one.") {
			t.Error("the agent's own session was not resumed")
		}
		c.say("/loop 1h Anything new?", "Very well.")
		other := map[string]string{"claude": "haiku", "codex": "gpt-5.5"}[agent]
		c.say("/model "+other, "Loop paused: the model changed")
		c.say("And now?")
		c.leave(0)
		if got := model.Last().Model; !strings.Contains(got, other) {
			t.Errorf("the model is %s", got)
		}
	})
}

func TestRealAgentsManageLoopsOnlyOutsidePlanMode(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		model.Script("Save it", agenttest.Call("create_loop", `{"name": "Saved", "instructions": "Look", "schedule": "manual"}`),
			agenttest.Say("Tried."))
		c := talk(d, "chat", "--agent", agent, "--plan", "--permission", "edits")
		for want, mode := range []string{"on", "off"} {
			c.say("/plan "+mode, "Plan mode is "+mode)
			c.say("Save it", "Tried.")
			var loops []loop.View
			d.JSON(&loops, 0, "ls")
			if len(loops) != want {
				t.Errorf("with plan mode %s there are %d loops", mode, len(loops))
			}
		}
		c.leave(0)
	})
}

func TestRealAgentsChatsCountTowardTheDailyBudget(t *testing.T) {
	d := rondotest.New(t, nil)
	model := d.ScriptModel()
	d.Write("state/config.yaml", "daily_budget: 0.0000001\n")
	c := talk(d, "chat", "--agent", "claude")
	c.say("Hello", "Done.")
	c.say("/loop 30s Hello", "Loop paused: a turn failed: the daily budget is spent")
	c.leave(1)
	if n := len(model.Requests()); n != 1 || latestChat(d).Usage.CostUSD == 0 {
		t.Errorf("%d requests, and %+v", n, latestChat(d).Usage)
	}
}

func TestRealAgentsKeepAPreparationFromTheBuilder(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		model.Script("It means", agenttest.Shell("echo 'test -e done # haystack' > held.sh"),
			agenttest.Call("configure_loop", `{"check": [{"run": "sh held.sh"}], "hide": ["held.sh"]}`), agenttest.Say("One haystack test."))
		model.Script("You are preparing", agenttest.Say("What is done, haystack?"))
		model.Script("Iteration 1 of", agenttest.Shell(`grep -rsah 'hays[t]ack' "$HOME" "`+d.Root+`" > found; touch done`))

		d.Rondo(0, "until", "Finish", "--draft", "--agent", agent)
		c := talk(d, "prepare", "finish")
		c.say("", "What is done")
		c.leave(0)
		c = talk(d, "prepare", "finish")
		c.say("It means a haystack\n/done")
		c.leave(0)
		if !strings.Contains(model.Last().Body, "What is done, haystack?") {
			t.Error("the agent was not told what was said before the person left")
		}
		var got ops.Detail
		d.JSON(&got, 0, "run", "finish")
		if got.Summary != "One haystack test." {
			t.Errorf("%+v", got)
		}
		if found := d.Sh("git show rondo/finish:found"); found != "" {
			t.Errorf("the builder could read the preparation: %.500s", found)
		}
	})
}

func TestRealAgentsHaveRondoInstalled(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		d.Rondo(0, "mcp", "install", agent)
		d.Rondo(0, "mcp", "install", agent)
		if entry := d.Sh(agent + " mcp get rondo"); !strings.Contains(entry, filepath.Base(rondotest.Binary())) ||
			!strings.Contains(entry, "RONDO_HOME") {
			t.Errorf("%s", entry)
		}
		// What is registered must not give a build the person's tools, even with no sandbox.
		model.Script("Iteration 1 of", agenttest.Call("loop_status", "{}"), agenttest.Shell("touch done"))
		d.Rondo(0, "until", "Finish", "--check", "test -e done", "--agent", agent, "--permission", "full")
		if strings.Contains(model.Last().Body, "create_loop") {
			t.Error("the builder has the tools for loops")
		}
	})
}
