package telegram

import (
	"context"
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/markdown"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/notify"
	"github.com/rondo/rondo/internal/ops"
)

// Notify tells every allowed user about a loop, and says whether that worked.
func (b *Bot) Notify(about loop.View, n notify.Notice) notify.Deliveries {
	s := b.current.Load()
	if s == nil {
		return nil
	}
	lines := slices.Concat(markdown.Plain(n.Title, markdown.Bold), markdown.Plain(n.Project+"\n", markdown.Code), markdown.Plain(n.Text, 0))
	sent := sentNotice{Loop: about.ID}
	if about.Reason == loop.ReasonBlocked {
		sent.Question = about.Question
		lines = append(lines, markdown.Plain("\nReply to this message to answer.", markdown.Italic)...)
	}
	var err error
	for user := range s.conversations {
		sent.User, sent.Messages = user, s.send(s.ctx, user, lines)
		b.botState.addNotice(sent)
		if len(sent.Messages) == 0 {
			err = fmt.Errorf("user %d got no message; the server's log has the cause", user)
		}
	}
	return notify.Deliveries{}.Add("telegram", err)
}

// answerLoop resumes a loop with the reply to its question, unless it has moved on.
func (c *conversation) answerLoop(ctx context.Context, n sentNotice, text string) error {
	ref := ops.Ref{Name: n.Loop}
	d, err := api.Show.Call(ctx, c.server, ref)
	switch {
	case err != nil:
		return err
	case n.Question == "":
		return fault.Refused("that notice asks no question, so your reply went nowhere").
			Then(next.Show.To("See what the loop needs").On(d.Slug))
	case d.Reason != loop.ReasonBlocked || d.Question != n.Question:
		return fault.Refused("%s no longer waits for that answer", d.Name)
	}
	if _, err := api.Resume.Call(ctx, c.server, api.Resumption{Target: api.Target{Ref: ref, Seen: d.Subject}, Note: text}); err != nil {
		return err
	}
	c.say(ctx, "%s goes on with your answer.", d.Name)
	return nil
}
