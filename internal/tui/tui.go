// Package tui is a chat in a terminal. It draws what the server says of the
// chat, and passes on what the person types. It decides nothing: what a line
// means, and when a turn or a tick runs, is the server's business.
package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/view"
)

// Exit is the state of the chat when its screen closed.
type Exit struct {
	// Cursor is how much of the transcript the person has had time to see.
	Cursor int64
	// Unsent is what they had typed, and not sent.
	Unsent string
}

// Run shows an open chat until the person leaves, or it closes.
func Run(ctx context.Context, server api.Transport, opened chat.Opened) (Exit, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := &model{ctx: ctx, server: server, ref: chat.Ref{ID: opened.Chat.ID}, chat: opened.Chat, input: newInput()}
	first, err := api.WatchChat.Call(ctx, server, chat.Watch{Ref: m.ref, Backward: true})
	if err != nil {
		return Exit{}, err
	}
	m.history.add(first.Entries)
	for _, warning := range opened.Warnings {
		m.history.add([]transcript.Entry{{Kind: transcript.Notice, Text: warning, Failed: true}})
	}
	m.earlier = first.Start
	m.cursor = first.Next
	m.seen = first.Next
	_, err = tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	if err == nil {
		err = m.err
	}
	return Exit{m.seen, m.input.take()}, err
}

type model struct {
	ctx    context.Context
	server api.Transport
	ref    chat.Ref
	err    error

	chat chat.View
	// cursor is where the transcript goes on, and earlier is where what has been
	// read of it starts. That is zero if it is all here, or more is on its way.
	cursor, earlier int64
	// seen is ahead of the notices that have come since the last key or reply.
	seen int64
	// outbox holds the calls to make. One goes at a time, to keep their order.
	outbox []call

	history history
	card    *card
	input   input
	menu    menu

	width, height int
	hideTasks     bool
	// problem is the last refusal, and leaving is a first Ctrl+C. Any key clears both.
	problem string
	leaving bool
	// busySince is when the agent was last seen to start work.
	busySince time.Time
	animating bool
}

// call is one of the person's operations. Its draft is given back if it fails.
type call struct {
	do    func() error
	draft string
}

type (
	// watchResult is the answer to a watch, and page is a part of the earlier transcript.
	watchResult chat.Update
	page        transcript.Page
	called      struct{ err error }
	lost        struct{ err error }
	frame       struct{}
)

func (m *model) Init() tea.Cmd { return m.watch(0) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
		m.height = msg.Height
		m.history.drawSettings.width = msg.Width
		m.input.SetWidth(msg.Width)
		if m.history.top != nil {
			m.history.scroll(0, m.layout().room)
		}
	case tea.KeyPressMsg:
		m.seen, cmd = m.cursor, m.key(msg)
	case tea.PasteMsg:
		m.input.paste(msg.Content)
	case tea.MouseMsg:
		cmd = m.mouse(msg)
	case watchResult:
		cmd = m.applyWatch(chat.Update(msg))
	case page:
		m.history.addEarlier(msg.Entries)
		m.earlier = msg.Start
	case called:
		cmd = m.finish(msg.err)
	case lost:
		m.err, cmd = msg.err, tea.Quit
	case frame:
		m.animating = false
	}
	m.menu.offer(m.input.Value(), m.chat)
	m.input.Placeholder = m.placeholder()
	return m, tea.Batch(cmd, m.animate())
}

func (m *model) applyWatch(u chat.Update) tea.Cmd {
	if u.Chat.Busy && !m.chat.Busy || m.busySince.IsZero() {
		m.busySince = time.Now()
	}
	if !u.Chat.Open {
		return tea.Quit
	}
	m.chat, m.cursor = u.Chat, u.Next
	m.history.add(u.Entries)
	if n := len(u.Entries); n > 0 && u.Entries[n-1].ID != chat.FromRondo {
		m.seen = u.Next
	}
	switch cards := u.Chat.Cards; {
	case len(cards) == 0:
		m.card = nil
	case m.card == nil || m.card.ID != cards[0].ID:
		m.card = newCard(cards[0])
		return tea.Batch(m.watch(u.Mark), tea.Raw("\a"))
	}
	return m.watch(u.Mark)
}

// streamPace gathers a fast stream's chunks, so that it is not drawn word by word.
const streamPace = 30 * time.Millisecond

func (m *model) watch(mark uint64) tea.Cmd {
	w := chat.Watch{Ref: m.ref, Cursor: m.cursor, Mark: mark}
	return tea.Tick(streamPace, func(time.Time) tea.Msg {
		u, err := api.WatchChat.Call(m.ctx, m.server, w)
		if err != nil {
			return lost{err}
		}
		return watchResult(u)
	})
}

func (m *model) readEarlier() tea.Cmd {
	w := chat.Watch{Ref: m.ref, Cursor: m.earlier, Backward: true}
	m.earlier = 0
	return func() tea.Msg {
		u, err := api.WatchChat.Call(m.ctx, m.server, w)
		if err != nil {
			return lost{err}
		}
		return page(u.Page)
	}
}

// post queues an operation. Its effect is seen through the watch.
func post[In any](m *model, op api.Op[In, chat.View], in In, draft string) tea.Cmd {
	do := func() error {
		_, err := op.Call(m.ctx, m.server, in)
		return err
	}
	m.outbox = append(m.outbox, call{do, draft})
	if len(m.outbox) > 1 {
		return nil
	}
	return m.outbox[0].run
}

func (c call) run() tea.Msg { return called{c.do()} }

func (m *model) finish(err error) tea.Cmd {
	if err != nil {
		m.problem = view.WithCommands(err.Error(), fault.NextAfter(err))
		if m.input.Value() == "" {
			m.input.SetValue(m.outbox[0].draft)
		}
	}
	m.outbox = m.outbox[1:]
	if len(m.outbox) == 0 {
		return nil
	}
	return m.outbox[0].run
}

// animate redraws for as long as a spinner or a countdown is on the screen.
func (m *model) animate() tea.Cmd {
	pace := time.Second / 2
	if m.working() {
		pace = spinPace
	}
	if m.animating || !m.working() && m.chat.Loop == nil {
		return nil
	}
	m.animating = true
	return tea.Tick(pace, func(time.Time) tea.Msg { return frame{} })
}

func (m *model) working() bool { return m.card == nil && (m.chat.Busy || len(m.outbox) > 0) }
