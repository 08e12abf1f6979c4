package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
)

type tip struct{ key, about string }

var keyTips = []tip{
	{"shift+tab", "Plan mode"},
	{"ctrl+j", "A new line"},
	{"pgup, pgdn", "Scroll; so does the wheel, and shift+drag selects"},
	{"ctrl+o", "Reasoning and tool output in full"},
	{"ctrl+t", "Hide or show the background tasks"},
	{"ctrl+c", "Stop; when idle, twice to leave"},
}

// keyHelp goes with the server's /help, which knows nothing of keys.
func keyHelp() transcript.Entry {
	var b strings.Builder
	for _, t := range keyTips {
		b.WriteString(text.Pad(t.key, 26) + t.about + "\n")
	}
	return transcript.Entry{Kind: transcript.Notice, ID: chat.FromRondo, Text: b.String()}
}

func (m *model) key(k tea.KeyPressMsg) tea.Cmd {
	leaving := m.leaving
	m.problem, m.leaving = "", false
	switch k.String() {
	case "ctrl+c":
		return m.interrupt(leaving)
	case "ctrl+d":
		if m.input.Value() == "" {
			return tea.Quit
		}
		return m.input.update(k)
	case "ctrl+z":
		return tea.Suspend
	case "ctrl+l":
		return tea.ClearScreen
	case "ctrl+t":
		m.hideTasks = !m.hideTasks
	case "ctrl+o":
		m.history.drawSettings.details = !m.history.drawSettings.details
	case "shift+tab":
		return post(m, api.SendChat, chat.Message{Ref: m.ref, Text: "/plan"}, "")
	case "pgup":
		return m.scroll(-m.page())
	case "pgdown":
		return m.scroll(m.page())
	case "up", "ctrl+p":
		return m.move(k, -1)
	case "down", "ctrl+n":
		return m.move(k, 1)
	case "esc":
		m.menu.options, m.history.top = nil, nil
		if m.card != nil {
			m.card.chosen = none
		}
	case "tab":
		m.complete()
	case "enter":
		return m.enter()
	default:
		return m.input.update(k)
	}
	return nil
}

// interrupt does the first of these that applies: stop the turn, clear the input, or leave.
func (m *model) interrupt(again bool) tea.Cmd {
	switch {
	case m.chat.Busy || m.chat.Loop != nil || len(m.outbox) > 0:
		return m.stop()
	case m.input.Value() != "":
		m.input.take()
	case again:
		return tea.Quit
	default:
		m.leaving = true
	}
	return nil
}

func (m *model) stop() tea.Cmd {
	m.outbox = m.outbox[:min(len(m.outbox), 1)]
	return post(m, api.StopChat, m.ref, "")
}

// move gives an arrow key to the menu, the card, the earlier messages or the text.
func (m *model) move(k tea.KeyPressMsg, step int) tea.Cmd {
	switch {
	case len(m.menu.options) > 0 && m.input.back == 0:
		m.menu.chosen = around(m.menu.chosen+step, len(m.menu.options))
	case m.card != nil && m.input.LineCount() == 1:
		m.card.move(step)
	case !m.input.recall(-step):
		return m.input.update(k)
	}
	return nil
}

func around(i, n int) int { return (i + n) % n }

func (m *model) complete() {
	if len(m.menu.options) > 0 {
		m.input.SetValue(m.menu.completed())
	}
}

func (m *model) enter() tea.Cmd {
	draft := m.input.Value()
	if m.menu.unfinished() {
		m.complete()
		return nil
	}
	if m.card != nil {
		if o, typed := m.card.pick(draft); o != nil {
			reply := chat.Reply{Ref: m.ref, Card: m.card.ID, Allow: o.allow, Text: o.answer}
			if typed {
				m.input.Reset()
			} else if o.explained {
				reply.Text = m.input.take()
			}
			m.card.chosen, m.history.top = none, nil
			return post(m, api.AnswerChat, reply, "")
		}
	}
	switch strings.TrimSpace(draft) {
	case "":
		return nil
	case "/help":
		m.history.add([]transcript.Entry{keyHelp()})
	}
	m.history.top = nil
	return post(m, api.SendChat, chat.Message{Ref: m.ref, Text: m.input.take()}, draft)
}

// page leaves a row or two in sight, so that the eye keeps its place.
func (m *model) page() int {
	if m.card != nil && m.card.most > 0 && m.history.top == nil {
		return max(m.card.room-1, 1)
	}
	return max(m.layout().room-2, 1)
}

const wheelRows = 3

func (m *model) mouse(msg tea.MouseMsg) tea.Cmd {
	at := msg.Mouse()
	_, click := msg.(tea.MouseClickMsg)
	switch {
	case at.Button == tea.MouseWheelUp:
		return m.scroll(-wheelRows)
	case at.Button == tea.MouseWheelDown:
		return m.scroll(wheelRows)
	case !click || at.Button != tea.MouseLeft:
	case m.layout().onStop(at.X, at.Y):
		return post(m, api.SendChat, chat.Message{Ref: m.ref, Text: chat.StopLoop}, "")
	case at.Y == 0 && m.layout().compact:
		return m.showTasks()
	}
	return nil
}

// showTasks opens the panel. If the window has no room for it, the details go into the conversation.
func (m *model) showTasks() tea.Cmd {
	m.hideTasks = false
	if !m.layout().compact {
		return nil
	}
	m.history.top = nil
	return post(m, api.SendChat, chat.Message{Ref: m.ref, Text: "/loop list"}, "")
}

// scroll treats the conversation and a card that is too long as one page.
func (m *model) scroll(rows int) tea.Cmd {
	if m.card != nil && m.history.top == nil && m.card.scroll(rows) {
		return nil
	}
	room := m.layout().room
	m.history.scroll(rows, room)
	if m.earlier > 0 && m.history.first(room) == (position{}) {
		return m.readEarlier()
	}
	return nil
}
