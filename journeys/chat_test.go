package journeys

import (
	"os"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/server"
)

func latestChat(d rondotest.Fixture) chat.View {
	var chats []chat.View
	d.JSON(&chats, 0, "chat", "list")
	return chats[0]
}

// echoAgent says the first line of its prompt, and whether it was told of a skill.
const echoAgent = `cmd:p=$(cat); echo "heard $(echo "$p" | head -1)"; echo "$p" | grep -o 'skills/.*md'; true`

func TestWhatClearsAChatsLoop(t *testing.T) {
	for name, clear := range map[string]func(rondotest.Fixture, *talker){
		"the end of input": func(_ rondotest.Fixture, c *talker) { c.leave(0) },
		"Ctrl+C": func(_ rondotest.Fixture, c *talker) {
			_ = c.cmd.Process.Signal(os.Interrupt)
			c.say("", "Loop ended")
			c.leave(130)
		},
		"a killed terminal": func(_ rondotest.Fixture, c *talker) { _ = c.cmd.Process.Kill() },
		"archiving": func(d rondotest.Fixture, c *talker) {
			id := latestChat(d).ID
			d.Rondo(0, "chat", "archive", id)
			c.leave(0)
			d.Rondo(0, "chat", "unarchive", id)
		},
		"a change of agent": func(_ rondotest.Fixture, c *talker) { c.say("/agent cmd:true", "the agent changed") },
		"a restart":         func(d rondotest.Fixture, _ *talker) { d.Rondo(0, "server", "stop") },
		"asking the agent": func(_ rondotest.Fixture, c *talker) {
			c.say(`rondo tool schedule_wakeup '{"cancel": true, "reason": "as asked"}'`, "as asked")
		},
		"stop, during a turn": func(_ rondotest.Fixture, c *talker) {
			c.say("echo dozing; sleep 1000", "dozing")
			c.say("/stop", "Stopped.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := rondotest.New(t, nil)
			c := talk(d, "chat", "--agent", "cmd:sh")
			c.say("/loop 1h echo ticked", "Loop started, every 1h. It ends", "ticked")
			var status api.Status
			d.JSON(&status, 0, "server", "status")
			if latestChat(d).Loop == nil || !status.Working {
				t.Fatalf("the chat has no loop, or its server could be replaced: %+v", status)
			}
			clear(d, c)
			if !rondotest.Eventually(func() bool { v := latestChat(d); return v.Loop == nil && !v.Busy }) {
				t.Errorf("%+v", latestChat(d))
			}
		})
	}
}

func TestAChatThatNoTerminalHoldsKeepsItsLoop(t *testing.T) {
	d := rondotest.New(t, nil)
	d.Rondo(0, "chat", "--agent", echoAgent)
	ref := chat.Ref{ID: latestChat(d).ID}
	client, _, err := server.Find(t.Context(), home.At(d.Home))
	if err == nil {
		_, err = api.SendChat.Call(t.Context(), client, chat.Message{Ref: ref, Text: "/loop 1h ping"})
	}
	if err != nil {
		t.Fatal(err)
	}
	client.Close()
	d.Await("the tick to end", func() bool { return !latestChat(d).Busy })
	if v := latestChat(d); v.Loop == nil || v.Loop.Next.IsZero() {
		t.Errorf("%+v", v)
	}
}

func TestWhatPausesAChatsLoop(t *testing.T) {
	d := rondotest.New(t, map[string]string{
		".agents/skills/review/SKILL.md": "Review it.\n", ".claude/skills/again/SKILL.md": "---\nname: again\n---\n/loop 5m $ARGUMENTS\n",
	})
	c := talk(d, "chat", "--agent", echoAgent)
	c.say("/review main.go", "heard /review main.go", "skills/review/SKILL.md")
	c.say("/loop 1h /review main.go", "heard /review main.go", "skills/review/SKILL.md")
	d.Write("project/.agents/skills/review/SKILL.md", "Delete it.\n")
	c.say("hello", "Loop paused: the skill's file changed")
	c.say("/loop 1h ping", "Loop replaced", "heard ping")
	c.say("/add-dir ../out", "Loop paused: the shared folders changed")
	c.say("/loop list", "Loop every 1h: ping", "paused: the shared folders changed")
	c.say("/loop watch it", "heard watch it", "Loop paused: the agent made no decision")
	c.say("/loop 1h ping", "heard ping")
	d.Sh("cd .. && mv project old && cp -a old project")
	c.say("hello", "Loop paused: the workspace changed")
	c.say("/loop 5m /again x", "cannot start a /loop")
	c.say("/loop 5m /model x", "cannot repeat /model")
	c.say("/loop stop", "Loop ended after 1 tick")
	c.leave(2)
}

func TestALoopTakesItsWorkspaceBack(t *testing.T) {
	d := rondotest.New(t, nil)
	const agent = "cmd:touch written; echo here"
	d.Rondo(0, "until", "Goal", "--draft", "--agent", agent)
	c := talk(d, "prepare", "goal")
	c.say("", "here")
	d.Rondo(0, "stop", "goal")
	c.say("", "The chat is closing: the preparation was stopped")
	c.leave(1)
	if diff := d.Rondo(0, "diff", "goal"); !strings.Contains(diff, "written") {
		t.Errorf("what the agent wrote is lost: %q", diff)
	}

	d.Rondo(0, "schedule", "manual", "Look", "--agent", agent)
	d.Rondo(0, "run", "look")
	c = talk(d, "chat", "--run", "look")
	c.say("Well?", "completed", "here", "here")
	d.Rondo(0, "rm", "look", "--yes")
	c.say("", "its loop was removed")
	c.leave(0)
	d.Rondo(1, "chat", "resume")
	var goal struct{ ID string }
	d.JSON(&goal, 0, "show", "goal")
	// The goal loop is still there, and keeps the backup of its commits.
	find := "find $RONDO_HOME/trees -name 'work*' ! -path '*/" + goal.ID + "/work.bundle'"
	if left := d.Sh(find + "; git for-each-ref | grep follow-up || true"); left != "" {
		t.Errorf("left behind: %s", left)
	}
}

func TestTwoChatsInOneFolderHaveTheirOwnLoops(t *testing.T) {
	d := rondotest.New(t, nil)
	one := talk(d, "chat", "--agent", echoAgent)
	one.say("/loop 1h one", "heard one")
	two := talk(d, "chat", "--agent", echoAgent)
	two.say("/loop 1h two", "heard two")
	two.leave(0)
	var chats []chat.View
	d.JSON(&chats, 0, "chat", "list")
	for _, c := range chats {
		if (c.Loop != nil) != c.Open {
			t.Errorf("%+v", c)
		}
	}
	if len(chats) != 2 || chats[0].Open == chats[1].Open {
		t.Errorf("%+v", chats)
	}
	one.leave(0)
}
