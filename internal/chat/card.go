package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/token"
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

// Confirm asks the person whether a chat's agent may do something with one of Rondo's tools, and returns nil for a yes.
// The card is withdrawn when the agent gives up the call, or its turn ends.
func (cs *Chats) Confirm(ctx context.Context, claim token.Claim, request agent.Request) error {
	cv, err := cs.find(Ref{claim.Chat})
	if err != nil {
		return err
	}
	turn := cv.scheduler.turnContext()
	if turn == nil || turn.Err() != nil {
		return fault.Refused("this needs the person's yes, and they can be asked only during a turn")
	}
	asking, withdraw := context.WithCancel(turn)
	defer withdraw()
	defer context.AfterFunc(ctx, withdraw)()
	request.Title, request.Text = cv.mask(request.Title), cv.mask(request.Text)

	switch answer := cv.ask(asking, request); {
	case asking.Err() != nil:
		cv.say(loop.Warn, "Not done, since the agent stopped waiting for your answer: "+request.Title)
		return fault.Refused("the person did not answer, so nothing was done")
	case !answer.Allow && answer.Text != "":
		return fault.Refused("the person refused, so nothing was done. They said: %s", answer.Text)
	case !answer.Allow:
		return fault.Refused("the person refused, so nothing was done; do not try again unless they ask")
	}
	// The agent could write to the checkout while the card was open.
	return cv.undoPrograms(false)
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
	case answer.Text != "":
		verdict += "\nReason: " + answer.Text
	}
	cv.say(loop.Info, verdict)
	if !answer.Allow && answer.Text != "" && c.DropsReason {
		err = cv.scheduler.apply(rules.Typed{Text: fmt.Sprintf("I refused %q. %s", c.Title, answer.Text)})
	}
	c.answer <- answer
	return err
}

// replyIn reads a typed line as the reply to a card, if it can be one. Only a
// plain yes grants anything, and "no: TEXT" gives a reason.
func replyIn(line string, c Card) (Reply, bool) {
	reply := Reply{Card: c.ID}
	if c.Kind == agent.Question {
		reply.Text = line
		if n, err := strconv.Atoi(line); err == nil && n >= 1 && n <= len(c.Choices) && !slices.Contains(c.Choices, line) {
			reply.Text = c.Choices[n-1]
		}
		return reply, true
	}
	if word, reason, ok := strings.Cut(line, ":"); ok && isNo(word) {
		reply.Text = reason
		return reply, true
	}
	reply.Allow = strings.EqualFold(line, "y") || strings.EqualFold(line, "yes")
	return reply, reply.Allow || isNo(line)
}

func isNo(word string) bool { return strings.EqualFold(word, "n") || strings.EqualFold(word, "no") }
