package telegram

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/markdown"
	"github.com/rondo/rondo/internal/secret"
)

// attempts lets a message outlast about an hour without a network.
const attempts = 120

// client is the connection to the Bot API. No error or message leaves it with
// the token in it.
type client struct {
	api    *bot.Bot
	masker secret.Masker
	// turn is held while sending, so that one wait for retry_after holds back all.
	turn chan struct{}

	mu         sync.Mutex
	lastLogged string
}

func newClient(c config.Telegram, handle func(context.Context, *models.Update)) (_ *client, err error) {
	l := &client{masker: secret.New(nil, c.Token, url.PathEscape(c.Token), url.QueryEscape(c.Token)), turn: make(chan struct{}, 1)}
	l.api, err = bot.New(c.Token, bot.WithServerURL(strings.TrimSuffix(c.API, "/")), bot.WithSkipGetMe(),
		bot.WithAllowedUpdates(bot.AllowedUpdates{"message", "callback_query"}),
		// One at a time, so that messages reach the chat in the order they were written.
		bot.WithNotAsyncHandlers(),
		bot.WithDefaultHandler(func(ctx context.Context, _ *bot.Bot, u *models.Update) { handle(ctx, u) }),
		bot.WithErrorsHandler(l.log),
	)
	return l, err
}

// log leaves out repeats: a wrong token fails every few seconds, for days.
func (l *client) log(err error) {
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if text := l.masker.Mask(err.Error()); text != l.lastLogged {
		l.lastLogged = text
		slog.Error("telegram", "error", text)
	}
}

// send sends lines in as many messages as they need, with any buttons under
// the last. It returns the ids of those that arrived, and logs a failure.
func (l *client) send(ctx context.Context, to int64, lines []markdown.Line, buttons ...[]models.InlineKeyboardButton) (ids []int) {
	messages := format(lines)
	if len(messages) == 0 {
		return nil
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil
	}
	for i, html := range messages {
		p := &bot.SendMessageParams{
			ChatID: to, Text: l.masker.Mask(html), ParseMode: models.ParseModeHTML,
			// For a preview Telegram would fetch any address that an agent writes.
			LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: bot.True()},
		}
		if i == len(messages)-1 && len(buttons) > 0 {
			p.ReplyMarkup = models.InlineKeyboardMarkup{InlineKeyboard: buttons}
		}
		m, err := l.deliver(ctx, p)
		if err != nil {
			l.log(err)
			break
		}
		ids = append(ids, m.ID)
	}
	return ids
}

func (l *client) deliver(ctx context.Context, p *bot.SendMessageParams) (*models.Message, error) {
	for failures := 0; ; {
		m, err := l.api.SendMessage(ctx, p)
		wait := time.Second << min(failures, 5)
		if flood, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
			wait = time.Duration(max(flood.RetryAfter, 1)) * time.Second
		} else {
			failures++
			if err == nil || refused(err) || failures == attempts {
				return m, err
			}
		}
		if !sleep(ctx, wait) {
			return nil, err
		}
	}
}

// refused reports an error that another try would only repeat.
func refused(err error) bool {
	return errors.Is(err, bot.ErrorBadRequest) || errors.Is(err, bot.ErrorForbidden) ||
		errors.Is(err, bot.ErrorUnauthorized) || errors.Is(err, bot.ErrorNotFound)
}

func (l *client) removeButtons(ctx context.Context, to int64, message int) {
	_, err := l.api.EditMessageReplyMarkup(ctx, &bot.EditMessageReplyMarkupParams{ChatID: to, MessageID: message})
	l.log(err)
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
