package journeys

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestRealAgentsChangeLoopsOnlyAsTheChatPermits(t *testing.T) {
	for _, agent := range agenttest.Names {
		t.Run(agent, func(t *testing.T) {
			d := rondotest.New(t, nil)
			model := d.ScriptModel()
			create := agenttest.Call("create_loop", `{"name": "Saved", "instructions": "Look about", "schedule": "manual"}`)
			run := agenttest.Call("run_loop", `{"name": "old"}`)
			remove := agenttest.Call("delete_loop", `{"name": "old"}`)
			model.Script("Try it all", create, run, remove, agenttest.Say("Tried."))
			model.Script("Ask for it all", create, run, remove, agenttest.Say("Asked."))
			model.Script("Make a file", agenttest.Write("refused", "x\n"), agenttest.Say("Could not."))
			d.Rondo(0, "schedule", "manual", "Look", "--name", "old", "--agent", "cmd:true")
			expectLoops := func(want int) {
				t.Helper()
				var loops []loop.View
				d.JSON(&loops, 0, "ls")
				if len(loops) != want || loops[0].LastRun != nil || loops[want-1].LastRun != nil {
					t.Fatalf("want %d loops that have not run, got %+v", want, loops)
				}
			}
			expectHeard := func(words string) {
				t.Helper()
				if !strings.Contains(model.Last().Body, words) {
					t.Errorf("the agent was not told %q", words)
				}
			}

			c := talk(d, "chat", "--agent", agent, "--permission", "read-only")
			c.say("Try it all", "Tried.")
			c.leave(0)
			expectHeard("this chat is read-only")
			expectLoops(1)

			c = talk(d, "chat", "--agent", agent)
			c.say("Ask for it all", `Make the loop "Saved"`, "Look about", "permission: edits", "[y/n]")
			expectLoops(1)
			c.say("y", `Run the loop "old"`, "[y/n]")
			c.say("n", `Delete the loop "old"`, "[y/n]")
			c.say("no: I still need it", "Reason: I still need it", "Asked.")
			expectHeard("I still need it")
			expectLoops(2)

			// The reason for refusing one of the agent's own tools reaches it too.
			c.say("Make a file", "[y/n]")
			c.say("no: wrong folder", "Reason: wrong folder")
			c.leave(0)
			expectHeard("wrong folder")
		})
	}
}

func TestACardHoldsForWhatItShowed(t *testing.T) {
	d := rondotest.New(t, nil)
	d.Rondo(0, "schedule", "manual", "Look", "--name", "old", "--agent", "cmd:true")
	c := talk(d, "chat", "--agent", "cmd:sh")
	c.say(`rondo tool update_loop '{"name": "old", "instructions": "Leap"}'`, "before: Look", "after: Leap", "[y/n]")
	c.say("y", `"slug":"old"`)
	c.say(`rondo tool run_loop '{"name": "old"}' 2>&1; true`, "Leap", "[y/n]")
	d.Rondo(0, "edit", "old", "--agent", "cmd:false")
	c.say("y", "was changed while the person was deciding")
	c.say(`rondo tool delete_loop '{"name": "old"}'`, "[y/n]")
	c.say("/stop", "Stopped.")
	c.leave(0)
	d.Rondo(0, "show", "old")
}
