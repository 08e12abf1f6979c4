package telegram

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/markdown"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/text"
)

// conversation is one user's. Updates reach it one at a time.
type conversation struct {
	*session
	user   int64
	server api.Transport
	relay  *relay
	// pending is the messages that came before a project was chosen.
	pending []string
}

// maxAge is how late a message may come. Telegram keeps one for a day, and what
// was asked of a machine that was off may no longer be wanted.
const maxAge = 15 * time.Minute

const help = `Write to the agent here. /loop repeats a prompt, and /stop ends the turn and the loop.
/project [PATH] chooses the project, and /new starts a new chat in it.`

func (c *conversation) handleMessage(ctx context.Context, m *models.Message) error {
	if m.Text == "" {
		return fault.Invalid("", "only text reaches the agent")
	}
	if to := m.ReplyToMessage; to != nil {
		if n, ok := c.botState.notice(c.user, to.ID); ok {
			return c.answerLoop(ctx, n, m.Text)
		}
	}
	word, args := rules.FirstWord(m.Text)
	word, here := strings.ToLower(word), c.botState.positions()[c.user]
	switch age := time.Since(time.Unix(int64(m.Date), 0)); {
	case word == "/stop" && here.Chat == "":
		c.pending = nil
		c.say(ctx, "Nothing is running.")
	case word != "/stop" && m.Date != 0 && age > maxAge:
		return fault.Refused("%q came while Rondo was off, %s ago, and was not acted on; send it again if you still want it",
			text.Title(m.Text, 60), text.Roughly(age))
	case word == "/start", word == "/help" && here.Chat == "":
		c.say(ctx, help)
	case word == "/project" && args == "":
		return c.offerProjects(ctx)
	case word == "/project":
		return c.begin(ctx, args)
	case word == "/new":
		return c.beginHere(ctx)
	case here.Chat == "":
		c.pending = append(c.pending, m.Text)
		return c.beginHere(ctx)
	case word == "/help":
		c.say(ctx, help)
		fallthrough
	default:
		return c.forward(ctx, m.Text)
	}
	return nil
}

// forward gives a message to the chat.
func (c *conversation) forward(ctx context.Context, text string) error {
	v, err := api.SendChat.Call(ctx, c.server, chat.Message{Ref: c.ref(), Text: text})
	if n := len(v.Queue); err == nil && n > 0 && v.Queue[n-1] == strings.TrimSpace(text) {
		c.say(ctx, "Queued until this turn ends.")
	}
	return err
}

func (c *conversation) ref() chat.Ref { return chat.Ref{ID: c.botState.positions()[c.user].Chat} }

// beginHere starts a chat in the project last chosen or the only one known, or else asks.
func (c *conversation) beginHere(ctx context.Context) error {
	if project := c.botState.positions()[c.user].Project; project != "" {
		return c.begin(ctx, project)
	}
	if known := c.projects(ctx); len(known) == 1 {
		return c.begin(ctx, known[0])
	}
	return c.offerProjects(ctx)
}

// begin starts a chat in place of the last, which closes so that no loop runs on unseen.
func (c *conversation) begin(ctx context.Context, dir string) error {
	pending := c.pending
	c.pending = nil // If this fails they are refused with it, and must not turn up later.
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		dir = filepath.Join(os.Getenv("HOME"), rest)
	}
	if !filepath.IsAbs(dir) {
		return fault.Invalid("project", "give its full path, or send /project alone to choose")
	}
	opened, err := api.OpenChat.Call(ctx, c.server, chat.Opening{Dir: dir})
	if err != nil {
		return err
	}
	if last := c.ref(); last.ID != "" {
		_, err := api.QuitChat.Call(ctx, c.server, last)
		c.report(ctx, err)
	}
	c.relay.end()
	c.botState.move(c.user, chatPosition{Project: opened.Chat.Dir, Chat: opened.Chat.ID, Cursor: opened.Cursor})
	greeting := "New chat with " + opened.Chat.Agent + " in " + opened.Chat.Dir + "."
	c.say(ctx, "%s", strings.Join(append([]string{greeting}, opened.Warnings...), "\n"))
	c.startRelay()
	for _, text := range pending {
		c.report(ctx, c.forward(ctx, text))
	}
	return nil
}

const maxProjects = 20

// projects returns those that have a chat or a loop, the latest used first.
func (c *conversation) projects(ctx context.Context) (dirs []string) {
	add := func(dir string) {
		if _, err := os.Stat(dir); err == nil && len(dirs) < maxProjects && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	// Neither list can fail without a filter.
	chats, _ := api.ListChats.Call(ctx, c.server, chat.Filter{})
	for _, v := range chats {
		add(v.Project)
	}
	loops, _ := api.List.Call(ctx, c.server, ops.Filter{})
	for _, v := range loops {
		add(v.Project)
	}
	return dirs
}

// projectData stands for a path, which would not fit in a button's 64 bytes.
func projectData(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return "project " + hex.EncodeToString(sum[:12])
}

func (c *conversation) offerProjects(ctx context.Context) error {
	var buttons [][]models.InlineKeyboardButton
	for _, dir := range c.projects(ctx) {
		label := filepath.Join(filepath.Base(filepath.Dir(dir)), filepath.Base(dir))
		buttons = append(buttons, []models.InlineKeyboardButton{button(label, projectData(dir))})
	}
	c.send(ctx, c.user, markdown.Plain("Which project? /project PATH names any git repository.", 0), buttons...)
	return nil
}

func (c *conversation) press(ctx context.Context, q *models.CallbackQuery) error {
	if !strings.HasPrefix(q.Data, "project ") {
		return c.answerCard(ctx, q.Data)
	}
	for _, dir := range c.projects(ctx) {
		if projectData(dir) == q.Data {
			c.removeButtons(ctx, c.user, q.Message.Message.ID)
			return c.begin(ctx, dir)
		}
	}
	return fault.NotFound("that project is gone; send /project to choose another")
}
