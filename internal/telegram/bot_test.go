package telegram

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-telegram/bot/models"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/telegram/telegramtest"
)

func TestMain(m *testing.M) { rondotest.Main(m) }

const owner, colleague, stranger = 7, 8, 666

const script = `#!/bin/bash
case $(tail -n 1 | tee -a ../out/heard) in
long) echo '~~~'; seq -f '<%g> & 😀' 1500; echo '~~~' ;;
hang) touch ../out/hanging; exec sleep 600 ;;
secrets) env > ../out/env; grep token "$HOME/../state/config.yaml" ;;
ping) echo '**pong**' ;;
*) echo Heard. ;;
esac
`

func configure(d rondotest.Fixture, tg *telegramtest.API, token, users, agent string) {
	d.Write("state/config.yaml",
		fmt.Sprintf("agent: %q\ntelegram:\n  token: %q\n  allowed_users: [%s]\n  api: %s\n", agent, token, users, tg.URL))
}

// start brings up a server whose bot knows the owner and a colleague.
func start(t *testing.T) (rondotest.Fixture, *telegramtest.API) {
	t.Parallel()
	tg, d := telegramtest.Start(t), rondotest.New(t, nil)
	d.Write("bin/agent", script)
	configure(d, tg, telegramtest.Token, "7, 8", "cmd:agent")
	d.Rondo(0, "ls")
	return d, tg
}

func chooseProject(d rondotest.Fixture, tg *telegramtest.API) {
	tg.Say(owner, "/project "+d.Project)
	tg.Expect(owner, "New chat")
}

func TestOnlyAllowedUsersInPrivateAreHeard(t *testing.T) {
	d, tg := start(t)
	chooseProject(d, tg)
	tg.Say(stranger, "/project "+d.Project)
	tg.Say(stranger, "from a stranger")
	tg.Say(owner, "in a group", func(m *models.Message) { m.Chat = models.Chat{ID: -100, Type: models.ChatTypeGroup} })
	tg.Say(owner, "from yesterday", func(m *models.Message) { m.Date -= 20 * 60 * 60 })
	tg.Expect(owner, "was not acted on")
	configure(d, tg, telegramtest.Token, "7", "cmd:agent")
	tg.Say(colleague, "no longer allowed")
	tg.Say(owner, "ping")
	tg.Expect(owner, "pong")
	for _, m := range tg.Sent() {
		if m.To != owner {
			t.Errorf("the bot wrote to %d: %s", m.To, m.Text)
		}
	}
	if heard := d.Sh("cat ../out/heard"); heard != "ping" {
		t.Errorf("the agent heard %q", heard)
	}
}

func TestLongRepliesAreSplitEscapedAndOutlastAFlood(t *testing.T) {
	d, tg := start(t)
	chooseProject(d, tg)
	tg.Flood()
	tg.Say(owner, "long")
	tg.Expect(owner, "<1500> & 😀")
	var parts []string
	for _, m := range tg.Sent()[1:] {
		parts = append(parts, m.Text)
	}
	if got := strings.Join(parts, "\n"); len(parts) < 4 || got != d.Sh("seq -f '<%g> & 😀' 1500") {
		t.Errorf("%d messages hold %.200q", len(parts), got)
	}
}

func TestLoopsStopAndTheChatOutlivesARestart(t *testing.T) {
	d, tg := start(t)
	chooseProject(d, tg)
	tg.Say(owner, "/loop 29s ping")
	tg.Expect(owner, "30s")
	tg.Say(owner, "/loop 5m hang")
	tg.Expect(owner, "Loop started, every 5m")
	d.Await("the tick", func() bool { return d.Sh("ls ../out") == "hanging\nheard" })
	tg.Say(owner, "later")
	tg.Expect(owner, "Queued")
	tg.Say(owner, "/stop")
	tg.Expect(owner, "Loop ended")
	tg.Expect(owner, "Stopped.")

	tg.Say(owner, "/loop 5m ping")
	if m := tg.Expect(owner, "pong"); m.HTML != "<b>pong</b>" {
		t.Errorf("the reply is %q", m.HTML)
	}
	d.Rondo(0, "server", "stop")
	d.Rondo(0, "ls")
	tg.Expect(owner, "Loop ended after 1 tick: the server")
	tg.Say(owner, "again")
	tg.Expect(owner, "Heard.")
	var chats []chat.View
	d.JSON(&chats, 0, "chat", "list")
	if len(chats) != 1 || chats[0].Loop != nil {
		t.Fatalf("chats: %+v", chats)
	}

	d.Rondo(0, "chat", "delete", chats[0].ID)
	tg.Expect(owner, "archived or deleted")
	tg.Say(owner, "ping")
	tg.Expect(owner, "pong")
}

func TestAMessageWaitsForItsProject(t *testing.T) {
	d, tg := start(t)
	other := strings.Repeat("long", 20)
	d.Sh("git clone -q . ../" + other + " && rondo chat </dev/null && rondo chat -C ../" + other + " </dev/null")
	tg.Say(owner, "ping")
	question := tg.Expect(owner, "Which project?")
	tg.Press(owner, question, question.Buttons[0].Text)
	tg.Expect(owner, other)
	tg.Expect(owner, "pong")
	tg.Say(owner, "/project /nowhere")
	tg.Expect(owner, "⚠")

	tg.Say(owner, "/loop 5m ping")
	tg.Expect(owner, "pong")
	tg.Say(owner, "/new")
	tg.Expect(owner, "Loop ended")
	tg.Expect(owner, other)
}

func TestAReplyAnswersABlockedLoop(t *testing.T) {
	d, tg := start(t)
	d.Write("bin/builder", `#!/bin/bash
if grep -q 'Use port 8123'; then touch built; else rondo tool ask_user '{"question": "Which <port>?"}'; fi
`)
	d.Rondo(loop.ExitWaiting, "until", "Serve it", "--name", "serve", "--check", "test -e built", "--agent", "cmd:builder")
	question, copied := tg.Expect(owner, "Which <port>?"), tg.Expect(colleague, "Which <port>?")
	tg.Reply(question, "Use port 8123")
	tg.Expect(owner, "goes on with your answer")
	review := tg.Expect(owner, "Ready for review")
	tg.Reply(copied, "Use port 1")
	tg.Expect(colleague, "no longer waits")
	tg.Reply(review, "ship it")
	tg.Expect(owner, "asks no question")
}

func TestTheTokenStaysSecret(t *testing.T) {
	d, tg := start(t)
	chooseProject(d, tg)
	tg.Say(owner, "secrets")
	tg.Expect(owner, "token: \"[secret]\"")
	const wrong = "99:a-wrong-token"
	configure(d, tg, wrong, "7", "cmd:agent")
	d.Await("the refusal in the log", func() bool { return strings.Contains(d.Sh("cat ../state/server.log"), "Unauthorized") })
	seen := d.Sh("cat ../state/server.log ../state/telegram.json ../out/env")
	if strings.Contains(seen, wrong) || strings.Contains(seen, telegramtest.Token) {
		t.Errorf("a token is in:\n%s", seen)
	}
}

func TestCardsAreButtons(t *testing.T) {
	tg, d := telegramtest.Start(t), rondotest.New(t, nil)
	long := strings.Repeat("Blue or so ", 20) + "end"
	model := d.ScriptModel()
	model.Script("make two", agenttest.Shell("touch one && true"), agenttest.Shell("touch two"),
		agenttest.Ask("Which colour?", "Red", long), agenttest.Say("All set."))
	configure(d, tg, telegramtest.Token, "7, 8", "claude")
	d.Rondo(0, "ls")
	chooseProject(d, tg)

	tg.Say(owner, "make two")
	first := tg.Expect(owner, "touch one && true")
	tg.Press(stranger, first, "Refuse")
	tg.Press(colleague, first, "Refuse")
	tg.Press(owner, first, "Allow")
	second := tg.Expect(owner, "Run this command?\ntouch two")
	tg.Press(owner, first, "Allow")
	tg.Expect(owner, "has been answered")
	tg.Press(owner, second, "Refuse")
	question := tg.Expect(owner, "Which colour?")
	tg.Press(owner, question, question.Buttons[1].Text)
	tg.Expect(owner, "Answered: "+long)
	tg.Expect(owner, "All set.")
	if files := d.Sh("ls"); files != "one" {
		t.Errorf("the project holds %q", files)
	}
	for _, m := range tg.Sent() {
		if len(m.Buttons) > 0 {
			t.Errorf("%q kept its buttons", m.Text)
		}
	}
}
