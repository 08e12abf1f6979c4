package chat

import (
	"context"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
)

// View is a chat as every face shows it.
type View struct {
	rules.Chat
	Open bool `json:"open"`
	// Busy is set while a turn runs, and Queue holds the messages that wait for it.
	Busy  bool     `json:"busy"`
	Queue []string `json:"queue,omitempty"`
	// Cards are the agent's open requests, the oldest first.
	Cards []Card          `json:"cards,omitempty"`
	Loop  *rules.ChatLoop `json:"loop,omitempty"`
	// Commands holds Rondo's own, then the agent's commands and skills.
	Commands []agent.Command `json:"commands,omitempty"`
	Models   []agent.Model   `json:"models,omitempty"`
}

// Standing says in a few words what the chat is doing.
func (v View) Standing(now time.Time) string {
	switch {
	case len(v.Cards) > 0:
		return "waits for your answer"
	case v.Loop != nil:
		return text.Facts(v.Loop.Cadence(), v.Loop.Status(now))
	case v.Busy:
		return "working"
	case v.Archived:
		return "archived"
	case v.Open:
		return "open"
	}
	return "closed"
}

func (cv *conversation) summary() View {
	t := cv.scheduler.current()
	cv.mu.Lock()
	defer cv.mu.Unlock()
	v := View{Chat: cv.chat, Open: cv.opened != nil, Busy: t.Turn != nil, Queue: t.Queue, Loop: t.Loop}
	v.Path = ""
	for _, c := range cv.cards {
		v.Cards = append(v.Cards, c.Card)
	}
	return v
}

func (cv *conversation) view() View {
	v, info := cv.summary(), cv.agent.lastInfo()
	for _, c := range commandsOf(v.Kind) {
		v.Commands = append(v.Commands, agent.Command{Name: c.name, About: c.about})
	}
	own := len(v.Commands)
	for _, c := range info.Commands {
		if !slices.ContainsFunc(v.Commands[:own], func(ours agent.Command) bool { return ours.Name == c.Name }) {
			v.Commands = append(v.Commands, c)
		}
	}
	v.Models = info.Models
	return v
}

// Watch asks what has happened in a chat. It does not open it.
type Watch struct {
	Ref
	// Cursor is the Next of the last Update; zero is the start of the chat.
	Cursor int64 `json:"cursor,omitempty"`
	// Backward reads what lies ahead of Cursor, or with no Cursor the end.
	Backward bool `json:"backward,omitempty"`
	// Mark, from the last Update, makes the call wait for a change.
	Mark uint64 `json:"mark,omitempty"`
}

// Update is a chat as it is now, with a stretch of its transcript.
type Update struct {
	Chat View `json:"chat"`
	transcript.Page
	// Mark is zero while there is more to read at once.
	Mark uint64 `json:"mark"`
}

const (
	pageSize = 256 << 10
	// maxPoll keeps a long poll shorter than the patience of a proxy.
	maxPoll = 25 * time.Second
)

// Watch returns a chat's news, once there is any.
func (cs *Chats) Watch(ctx context.Context, w Watch) (u Update, err error) {
	cv, err := cs.find(w.Ref)
	if err != nil {
		return u, err
	}
	// Marks start at 1, so that a caller without one never waits.
	if count, next := cv.updated.Listen(); count+1 == w.Mark {
		select {
		case <-ctx.Done():
		case <-next:
		case <-time.After(maxPoll):
		}
	}
	count, _ := cv.updated.Listen()
	// The view is read first: the entries that led to it are then all written.
	u = Update{Chat: cv.view(), Mark: count + 1}
	switch {
	case w.Backward && w.Cursor == 0:
		u.Page, err = transcript.Last(cv.log.path, pageSize)
	case w.Backward:
		u.Page, err = transcript.Before(cv.log.path, w.Cursor, pageSize)
	default:
		u.Page, err = transcript.Read(cv.log.path, w.Cursor, pageSize)
		if u.Next-u.Start >= pageSize {
			u.Mark = 0
		}
	}
	if w.Backward && err == nil {
		u.Page, err = transcript.Whole(cv.log.path, u.Page)
	}
	return u, err
}
