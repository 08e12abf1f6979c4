// Package telegram is the Telegram interface of Rondo: a private conversation
// with the bot is a chat, and notices arrive there too. It runs inside the
// server and goes through the same operations as every face. It holds no rule
// of any chat or loop.
package telegram

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/markdown"
	"github.com/rondo/rondo/internal/view"
)

// Bot follows config.yaml: it is connected for as long as that has a token.
type Bot struct {
	config   *config.File
	botState *botState
	// current is the session for the settings last applied, or nil while the bot is off.
	current atomic.Pointer[session]
	applied config.Telegram
}

// session is one connection to Telegram, under one set of settings.
type session struct {
	*Bot
	*client
	ctx    context.Context
	cancel func()
	tasks  sync.WaitGroup
	// conversations is keyed by user, and never changes.
	conversations map[int64]*conversation
}

// New returns a bot that keeps what it must remember in the file at path.
func New(settings *config.File, path string) *Bot {
	return &Bot{config: settings, botState: &botState{path: path}}
}

func (b *Bot) settings() config.Telegram {
	c, _ := b.config.Current()
	return c.Telegram
}

// On reports whether a bot is configured, so that a message could come at any time.
func (b *Bot) On() bool { return b.settings().Token != "" }

const (
	// configPoll is how often the settings are read.
	configPoll = time.Second / 2
	// shutdownTimeout is how long the last notices of a stopping server may take.
	shutdownTimeout = 2 * time.Second
)

// Start serves until stop is called, or until shortly after ctx ends.
func (b *Bot) Start(ctx context.Context, service *api.Service) (stop func()) {
	serving, cancel := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(shutdownTimeout, cancel) })
	b.botState.load()
	b.current.Store(b.connect(serving, service, b.settings()))
	var following sync.WaitGroup
	following.Go(func() {
		for before := b.applied; sleep(serving, configPoll); {
			// Settings apply only once two reads agree, because a file that is being saved is empty for a moment.
			settings := b.settings()
			steady := reflect.DeepEqual(settings, before)
			before = settings
			if steady && !reflect.DeepEqual(settings, b.applied) {
				b.current.Load().end()
				b.current.Store(b.connect(serving, service, settings))
			}
		}
		b.current.Load().end()
	})
	return func() {
		cancel()
		following.Wait()
	}
}

func (s *session) end() {
	if s != nil {
		s.cancel()
		s.tasks.Wait()
	}
}

func (b *Bot) connect(ctx context.Context, service *api.Service, settings config.Telegram) *session {
	b.applied = settings
	for user, p := range b.botState.positions() {
		if settings.Token == "" || !slices.Contains(settings.AllowedUsers, user) {
			// Nobody could see or stop its loop any more.
			_, _ = api.QuitChat.Call(ctx, callerFor(service, user), chat.Ref{ID: p.Chat})
		}
	}
	if settings.Token == "" {
		return nil
	}
	s := &session{Bot: b, conversations: map[int64]*conversation{}}
	var err error
	s.client, err = newClient(settings, s.handle)
	if err != nil {
		slog.Error("telegram.token is not a bot's token")
		return nil
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	for _, user := range settings.AllowedUsers {
		s.conversations[user] = &conversation{session: s, user: user, server: callerFor(service, user)}
	}
	for _, c := range s.conversations {
		c.startRelay()
	}
	s.tasks.Go(func() { s.api.Start(s.ctx) })
	s.tasks.Go(func() {
		_, err := s.api.SetMyCommands(s.ctx, &bot.SetMyCommandsParams{Commands: menu})
		s.log(err)
	})
	return s
}

func callerFor(service *api.Service, user int64) api.Transport {
	return api.Direct{Service: service, Caller: api.Caller{Name: fmt.Sprintf("telegram:%d", user)}}
}

var menu = []models.BotCommand{
	{Command: "loop", Description: "Repeat a prompt"},
	{Command: "stop", Description: "End the turn and the loop"},
	{Command: "new", Description: "Start a new chat"},
	{Command: "project", Description: "Choose the project"},
	{Command: "help", Description: "List the commands"},
}

// handle admits allowed users, and only in private: in a group, people who are
// not allowed would read the agent's replies. Anyone else gets no answer.
func (s *session) handle(ctx context.Context, u *models.Update) {
	admit := func(from int64, m *models.Message) *conversation {
		if m == nil || m.Chat.Type != models.ChatTypePrivate || m.Chat.ID != from || !slices.Contains(s.settings().AllowedUsers, from) {
			return nil
		}
		return s.conversations[from]
	}
	if m := u.Message; m != nil && m.From != nil {
		if c := admit(m.From.ID, m); c != nil {
			c.report(ctx, c.handleMessage(ctx, m))
		}
	}
	if q := u.CallbackQuery; q != nil {
		if c := admit(q.From.ID, q.Message.Message); c != nil {
			_, err := s.api.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: q.ID})
			s.log(err)
			c.report(ctx, c.press(ctx, q))
		}
	}
}

func (c *conversation) say(ctx context.Context, format string, args ...any) {
	c.send(ctx, c.user, markdown.Plain(fmt.Sprintf(format, args...), 0))
}

func (c *conversation) report(ctx context.Context, err error) {
	if err != nil {
		c.say(ctx, "⚠ %s", view.WithCommands(err.Error(), fault.NextAfter(err)))
	}
}
