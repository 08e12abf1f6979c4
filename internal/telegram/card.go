package telegram

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-telegram/bot/models"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/markdown"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
)

const maxLabel = 60

func button(label, data string) models.InlineKeyboardButton {
	return models.InlineKeyboardButton{Text: cmp.Or(text.Title(transcript.Safe(label), maxLabel), "…"), CallbackData: data}
}

// sendCard gives each button the card's id and "yes", "no" or a choice's index.
func (c *conversation) sendCard(ctx context.Context, card chat.Card) []int {
	lines := slices.Concat(markdown.Plain(markdown.RequestTitle(card.Request), markdown.Bold), markdown.Request(card.Request, phoneWidth))
	yes, no := "Allow", "Refuse"
	switch card.Kind {
	case agent.Plan:
		yes, no = "Approve", "Keep planning"
	case agent.Question:
		var buttons [][]models.InlineKeyboardButton
		for i, choice := range card.Choices {
			lines = append(lines, markdown.Plain(strconv.Itoa(i+1)+". "+choice, 0)...)
			buttons = append(buttons, []models.InlineKeyboardButton{button(choice, card.ID+" "+strconv.Itoa(i))})
		}
		lines = append(lines, markdown.Plain("Your next message is the answer.", markdown.Italic)...)
		return c.send(ctx, c.user, lines, append(buttons, []models.InlineKeyboardButton{button("Skip", card.ID+" no")})...)
	default: // A permission.
	}
	lines = append(lines, markdown.Plain("To say why not, send “no: REASON”.", markdown.Italic)...)
	return c.send(ctx, c.user, lines, []models.InlineKeyboardButton{button(yes, card.ID+" yes"), button(no, card.ID+" no")})
}

func (c *conversation) answerCard(ctx context.Context, data string) error {
	id, choice, _ := strings.Cut(data, " ")
	reply := chat.Reply{Ref: c.ref(), Card: id, Allow: choice == "yes"}
	if n, err := strconv.Atoi(choice); err == nil {
		u, err := api.WatchChat.Call(ctx, c.server, chat.Watch{Ref: reply.Ref, Backward: true})
		if err != nil {
			return err
		}
		for _, card := range u.Chat.Cards {
			if card.ID == id && n >= 0 && n < len(card.Choices) {
				reply.Text = card.Choices[n]
			}
		}
	}
	_, err := api.AnswerChat.Call(ctx, c.server, reply)
	return err
}
