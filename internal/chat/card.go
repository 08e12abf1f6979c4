package chat

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/secret"
)

// Card is a request that waits for the person, for as long as its turn lasts.
type Card struct {
	// ID is never used twice, so a late answer cannot settle another request.
	ID string `json:"id"`
	agent.Request
}

type card struct {
	Card
	answer chan agent.Answer
}

// Reply settles a card.
type Reply struct {
	Ref
	Card string `json:"card"`
	// Allow grants the permission or approves the plan. A question needs only Text.
	Allow bool `json:"allow,omitempty"`
	// Text is the answer to a question, or the reason for a refusal.
	Text string `json:"text,omitempty"`
}

// ask is the agent.Handler of a chat's turns.
func (cv *conversation) ask(ctx context.Context, request agent.Request) agent.Answer {
	c := &card{Card{newID(), request}, make(chan agent.Answer, 1)}
	cv.mu.Lock()
	cv.cards = append(cv.cards, c)
	cv.mu.Unlock()
	cv.announce()
	select {
	case answer := <-c.answer:
		return answer
	case <-ctx.Done():
		cv.takeCard(c.ID)
		return agent.Answer{}
	}
}

func (cv *conversation) takeCard(id string) *card {
	defer cv.announce()
	cv.mu.Lock()
	defer cv.mu.Unlock()
	i := slices.IndexFunc(cv.cards, func(c *card) bool { return c.ID == id })
	if i < 0 {
		return nil
	}
	c := cv.cards[i]
	cv.cards = slices.Delete(cv.cards, i, i+1)
	return c
}

// Answer settles a card.
func (cs *Chats) Answer(reply Reply) (View, error) {
	return cs.operate(reply.Ref, func(cv *conversation) error { return cv.answerCard(reply) })
}

func (cv *conversation) answerCard(reply Reply) (err error) {
	c := cv.takeCard(reply.Card)
	if c == nil {
		return fault.Refused("that request has been answered, or its turn has ended")
	}
	answer, verdict := agent.Answer{Allow: reply.Allow, Text: strings.TrimSpace(reply.Text)}, "Refused: "+c.Title
	switch {
	case c.Kind == agent.Question && answer.Text != "":
		answer.Allow, verdict = true, cmp.Or(c.Text, c.Title)+"\nAnswered: "+answer.Text
	case c.Kind == agent.Question:
		answer.Allow = false
	case c.Kind == agent.Plan && answer.Allow:
		verdict, err = "Plan approved; plan mode is off.", cv.update(func(c *rules.Chat) { c.Plan = false })
	case answer.Allow:
		verdict = "Allowed: " + c.Title
	}
	_, v := cv.current()
	cv.say(loop.Info, secret.New(v.env).Mask(verdict))
	c.answer <- answer
	return err
}

// replyIn reads a typed line as the reply to a card, if it can be one. Only a
// plain yes grants anything.
func replyIn(line string, c Card) (Reply, bool) {
	reply := Reply{Card: c.ID}
	if c.Kind == agent.Question {
		reply.Text = line
		if n, err := strconv.Atoi(line); err == nil && n >= 1 && n <= len(c.Choices) && !slices.Contains(c.Choices, line) {
			reply.Text = c.Choices[n-1]
		}
		return reply, true
	}
	word := strings.ToLower(line)
	reply.Allow = word == "y" || word == "yes"
	return reply, reply.Allow || word == "n" || word == "no"
}
