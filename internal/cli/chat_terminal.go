package cli

import (
	"errors"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/tui"
)

// fullScreen holds a chat in the terminal UI. When that is gone from the screen,
// it prints what closing the chat came to, and how to come back.
func (a *app) fullScreen(opened chat.Opened) error {
	ref := chat.Ref{ID: opened.Chat.ID}
	attached, detach := a.attach(ref)
	defer detach()
	left, err := tui.Run(a.ctx, a.client, opened)
	if left.Unsent != "" {
		a.tell("Not sent:\n%s", left.Unsent)
	}
	if errors.Is(err, api.ErrUnreachable) {
		return serverGone(ref)
	}
	_, quitErr := api.QuitChat.Call(attached, a.client, ref)
	if err != nil || quitErr != nil {
		return errors.Join(err, quitErr)
	}
	last, err := api.WatchChat.Call(attached, a.client, chat.Watch{Ref: ref, Cursor: left.Cursor})
	for _, e := range last.Entries {
		if e.Kind == transcript.Notice && e.ID == chat.FromRondo {
			a.tell("%s", e.Text)
		}
	}
	if err == nil && last.Chat.Title != "" && last.Chat.Kind != rules.PrepareChat && !last.Chat.Archived {
		a.err.line(dim.f("Come back with `rondo chat resume %s`.", ref.ID))
	}
	return err
}
