package journeys

import (
	"strings"
	"syscall"
	"testing"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/server"
)

func TestAChatSaysWhatARestartCutShort(t *testing.T) {
	for why, end := range map[string]func(rondotest.Fixture){
		"the server is stopping": func(d rondotest.Fixture) { d.Rondo(0, "server", "stop") },
		"the server ended unexpectedly": func(d rondotest.Fixture) {
			var status api.Status
			d.JSON(&status, 0, "server", "status")
			if err := syscall.Kill(status.PID, syscall.SIGKILL); err != nil {
				d.T.Fatal(err)
			}
			d.Await("the server to die", func() bool { return d.Command("rondo", "ls").Run() == nil && !latestChat(d).Open })
		},
	} {
		t.Run(why, func(t *testing.T) {
			d := rondotest.New(t, nil)
			c := talk(d, "chat", "--agent", "cmd:sh")
			c.say("/loop 1h echo half a reply; sleep 60", "half a reply")
			c.say("first thought\nsecond thought\n/loop list", "tick 1 is running")
			end(d)

			ref := chat.Ref{ID: latestChat(d).ID}
			client, _, err := server.Find(t.Context(), home.At(d.Home))
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			u, err := api.WatchChat.Call(t.Context(), client, chat.Watch{Ref: ref})
			var said strings.Builder
			for _, e := range u.Entries {
				said.WriteString(e.Text + "\n")
			}
			for _, want := range []string{
				"its reply is unfinished: " + why, "Loop ended after 1 tick: " + why, "not sent:\nfirst thought", "not sent:\nsecond thought",
			} {
				if strings.Count(said.String(), want) != 1 {
					t.Errorf("want %q once in:\n%s%v", want, &said, err)
				}
			}
		})
	}
}

func TestRealAgentsLoopPausesWhenTheAccountChanges(t *testing.T) {
	d := rondotest.New(t, nil)
	d.ScriptModel()
	signIn := func(account string) {
		d.Sh(`echo '{"active": "` + account + `"}' > "${GEMINI_CLI_HOME:-$HOME}/.gemini/google_accounts.json"`)
	}
	signIn("work@example.com")
	c := talk(d, "chat", "--agent", "gemini")
	c.say("/loop 1h Anything new?", "Done.")
	signIn("home@example.com")
	c.say("Hello", "Loop paused: the agent's signed-in account changed")
	c.leave(0)
}
