package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/view"
)

// lineChat is a chat with no terminal: each line of stdin is a message. Replies,
// cards and Rondo's answers go to stdout; tool activity and errors to stderr.
type lineChat struct {
	*app
	watch chat.Watch
	// shown holds the cards that have been printed.
	shown map[string]bool
	// code is the exit code of the first line or turn that went wrong.
	code int
}

func (a *app) lines(opened chat.Opened) error {
	own := *a // Its context must outlast a Ctrl+C, to close the chat.
	c := &lineChat{app: &own, watch: chat.Watch{Ref: chat.Ref{ID: opened.Chat.ID}, Cursor: opened.Cursor}, shown: map[string]bool{}}
	attached, detach := a.attach(c.watch.Ref)
	defer detach()

	err := c.run()
	c.ctx = attached
	if _, quitErr := call(c.app, api.QuitChat, c.watch.Ref); quitErr == nil {
		_, quitErr = c.catchUp()
		err = cmp.Or(err, quitErr)
	}
	c.out.endLine()
	switch {
	case a.ctx.Err() != nil:
		return exitCode(exitInterrupted)
	case err == nil && c.code != 0:
		return exitCode(c.code)
	}
	return err
}

// run returns once the chat closes, or the input has ended and the chat is at rest.
func (c *lineChat) run() error {
	input, inputErr := readLines()
	for {
		v, err := c.catchUp()
		switch {
		case err != nil || !v.Open:
			return err
		case input == nil && !v.Busy:
			return *inputErr
		case input == nil && len(v.Cards) > 0:
			// A card that was settled meanwhile needs no answer.
			_, _ = call(c.app, api.AnswerChat, chat.Reply{Ref: c.watch.Ref, Card: v.Cards[0].ID})
			continue
		}
		waiting, stopWaiting := context.WithCancel(c.ctx)
		go func(w chat.Watch) {
			defer stopWaiting()
			_, _ = api.WatchChat.Call(waiting, c.client, w)
		}(c.watch)
		select {
		case <-waiting.Done():
		case line, ok := <-input:
			if !ok {
				input = nil
			}
			err = c.send(line)
		}
		stopWaiting()
		if err != nil {
			return err
		}
	}
}

// readLines reads stdin. The error is set once the channel is closed.
func readLines() (<-chan string, *error) {
	lines, err := make(chan string), new(error)
	go func() {
		defer close(lines)
		scanner := bufio.NewScanner(os.Stdin)
		scanner.Buffer(nil, 4*rules.MaxMessage)
		for scanner.Scan() {
			lines <- strings.TrimPrefix(scanner.Text(), "\ufeff")
		}
		*err = scanner.Err()
		if errors.Is(*err, bufio.ErrTooLong) {
			*err = fault.Invalid("message", "is over the limit of %d characters; point to a file instead", rules.MaxMessage)
		}
	}()
	return lines, err
}

func (c *lineChat) send(line string) error {
	if strings.TrimSpace(line) == "" {
		return nil
	}
	_, err := call(c.app, api.SendChat, chat.Message{Ref: c.watch.Ref, Text: line})
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		c.fail(view.WithCommands(refusal.Error(), refusal.Next), codeOf(refusal))
		return nil
	}
	return err
}

func (c *lineChat) fail(text string, code int) {
	c.out.endLine()
	c.err.line(red.of("rondo: " + text))
	c.code = cmp.Or(c.code, code)
}

// catchUp prints all that is new, without waiting.
func (c *lineChat) catchUp() (chat.View, error) {
	for {
		c.watch.Mark = 0
		u, err := call(c.app, api.WatchChat, c.watch)
		if errors.Is(err, api.ErrUnreachable) && c.ctx.Err() == nil {
			err = serverGone(c.watch.Ref)
		}
		if err != nil {
			return u.Chat, err
		}
		for _, e := range u.Entries {
			c.entry(e)
		}
		c.watch.Cursor, c.watch.Mark = u.Next, u.Mark
		if u.Mark == 0 {
			continue
		}
		if !u.Chat.Busy {
			c.out.endLine()
		}
		// A line answers the oldest card, so that is the one to show.
		if len(u.Chat.Cards) > 0 && !c.shown[u.Chat.Cards[0].ID] {
			c.request(u.Chat.Cards[0])
		}
		return u.Chat, nil
	}
}

func (c *lineChat) entry(e transcript.Entry) {
	switch {
	case e.Kind == transcript.Text && e.Text != "":
		c.out.stream(plain.of(e.Text))
	case e.Kind == transcript.Prompt:
		c.out.endLine()
	case e.Kind == transcript.Notice && e.ID == chat.FromRondo && e.Failed:
		c.fail(view.WithCommands(e.Text, e.Next), loop.ExitError)
	case e.Kind == transcript.Notice && e.ID == chat.FromRondo:
		c.out.endLine()
		c.out.line(plain.of(view.WithCommands(e.Text, e.Next)))
	case e.Kind == transcript.Notice, e.Kind == transcript.Tool, e.Kind == transcript.ToolEnd && e.Failed:
		c.out.endLine()
		c.err.line(entrySpan(e))
	}
}

func (c *lineChat) request(card chat.Card) {
	c.shown[card.ID] = true
	c.out.endLine()
	c.out.line(bold.of("? " + card.Title))
	for _, part := range append(slices.Clone(card.Paths), card.Text) {
		if !strings.Contains(card.Title, part) {
			c.out.line(plain.of(part))
		}
	}
	for i, choice := range card.Choices {
		c.out.line(plain.f("  %d. %s", i+1, choice))
	}
	if card.Kind != agent.Question {
		c.out.line(plain.of("Allow this? [y/n]"))
	}
}
