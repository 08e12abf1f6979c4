package telegram

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/markdown"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/view"
)

// relay carries one chat's replies, notices and cards to its user. Tool calls
// and reasoning stay in the transcript: each would make a phone ring.
type relay struct {
	c            *conversation
	chatPosition chatPosition
	cancel       func()
	done         chan struct{}

	// reply is the agent's text so far. It is sent once it is whole.
	reply strings.Builder
	// cards holds the message with each open card's buttons.
	cards map[string]int
	typed time.Time
}

func (c *conversation) startRelay() {
	p := c.botState.positions()[c.user]
	if p.Chat == "" {
		return
	}
	following, cancel := context.WithCancel(c.ctx)
	r := &relay{c: c, chatPosition: p, cancel: cancel, done: make(chan struct{}), cards: map[string]int{}}
	c.relay = r
	c.tasks.Go(func() {
		defer close(r.done)
		r.run(c.ctx, following)
	})
}

// end returns once all that the chat has said so far is relayed.
func (r *relay) end() {
	if r != nil {
		r.cancel()
		<-r.done
	}
}

// typingInterval is a little less than Telegram shows "typing" for.
const typingInterval = 4 * time.Second

func (r *relay) run(ctx, following context.Context) {
	for w := (chat.Watch{Ref: chat.Ref{ID: r.chatPosition.Chat}, Cursor: r.chatPosition.Cursor}); ; {
		last := following.Err() != nil
		poll, cancel := context.WithTimeout(following, typingInterval)
		u, err := api.WatchChat.Call(poll, r.c.server, w)
		cancel()
		if ctx.Err() != nil {
			return
		}
		if err != nil || u.Chat.Archived {
			why := "This chat was archived or deleted."
			if _, gone := errors.AsType[*fault.Error](err); err != nil && !gone {
				why = fmt.Sprintf("This chat cannot be read, and is closed: %v.", err)
				_, _ = api.QuitChat.Call(ctx, r.c.server, w.Ref)
			}
			r.c.botState.move(r.c.user, chatPosition{Project: r.chatPosition.Project})
			r.c.say(ctx, "%s Your next message starts a new one.", why)
			return
		}
		w.Cursor, w.Mark = u.Next, u.Mark
		r.tell(ctx, u.Entries)
		if u.Mark != 0 {
			r.show(ctx, u.Chat)
		}
		if ctx.Err() == nil && r.reply.Len() == 0 && r.chatPosition.Cursor != u.Next {
			r.chatPosition.Cursor = u.Next
			r.c.botState.move(r.c.user, r.chatPosition)
		}
		if last && u.Mark != 0 {
			return
		}
	}
}

func (r *relay) tell(ctx context.Context, entries []transcript.Entry) {
	for _, e := range entries {
		switch {
		case e.Kind == transcript.Text:
			r.reply.WriteString(e.Text)
		case e.Kind == transcript.Prompt, e.Kind == transcript.Tool:
			r.flush(ctx)
		case e.Kind == transcript.Notice && e.ID == chat.FromRondo:
			r.flush(ctx)
			if e.Failed {
				e.Text = "⚠ " + e.Text
			}
			r.c.send(ctx, r.c.user, markdown.Plain(view.WithCommands(e.Text, e.Next), markdown.Italic))
		}
	}
}

func (r *relay) flush(ctx context.Context) {
	r.c.send(ctx, r.c.user, markdown.Lines(rules.WithoutDecision(r.reply.String()), phoneWidth))
	r.reply.Reset()
}

// show updates the buttons and cards to match the chat, once its whole transcript has been relayed.
func (r *relay) show(ctx context.Context, v chat.View) {
	for id, message := range r.cards {
		if !slices.ContainsFunc(v.Cards, func(c chat.Card) bool { return c.ID == id }) {
			r.c.removeButtons(ctx, r.c.user, message)
			delete(r.cards, id)
		}
	}
	if !v.Busy || len(v.Cards) > 0 {
		r.flush(ctx)
	} else if time.Since(r.typed) >= typingInterval {
		r.typed = time.Now()
		_, err := r.c.api.SendChatAction(ctx, &bot.SendChatActionParams{ChatID: r.c.user, Action: models.ChatActionTyping})
		r.c.log(err)
	}
	// Only the oldest is shown, since that is the one which a typed answer settles.
	if len(v.Cards) > 0 && len(r.cards) == 0 {
		if ids := r.c.sendCard(ctx, v.Cards[0]); len(ids) > 0 {
			r.cards[v.Cards[0].ID] = ids[len(ids)-1]
		}
	}
}
