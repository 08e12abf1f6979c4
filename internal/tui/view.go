package tui

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// layout is the screen from top to bottom, with room left for the conversation.
type layout struct {
	top []string
	// room is the height of the conversation.
	room int
	// pending is what the conversation waits for: a card, or the turn and its queue.
	pending []string
	input   []string
	footer  []string
	// stop is the last cell of the "Stop loop" button, if there is one.
	stop *tea.Position
	// compact is set while the header shows the loop's status in place of the panel.
	compact bool
}

const (
	minWidth, minHeight = 24, 10
	// minRoom is how much of the conversation a card leaves.
	minRoom = 2
	// With fewer free rows than these, the panel is hidden, and the header shows its status.
	roomForPanel, roomForPanelAndCard = 10, 28
	// minProfile is the room that a hint must leave for the agent's name.
	minProfile = 14
	queueRows  = 3
	spinPace   = 100 * time.Millisecond
)

func (m *model) layout() (l layout) {
	now, rule := time.Now(), faint.Render(strings.Repeat("─", m.width))
	l.input = slices.Concat([]string{rule}, strings.Split(m.input.View(), "\n"), []string{rule})
	l.footer = m.footer()
	free := m.height - 1 - len(l.input) - len(l.footer)

	switch task := m.chat.Loop; {
	case task == nil:
		l.top = []string{m.header(faint.Render(m.chat.Usage.Words()))}
	case m.hideTasks || free < roomForPanel || m.card != nil && free < roomForPanelAndCard:
		l.top, l.stop = []string{m.header(compactTasks(*task, now, m.width))}, &tea.Position{X: m.width - 1}
		l.compact = true
	default:
		l.top = append([]string{m.header(faint.Render(m.chat.Usage.Words()))}, tasks(*task, now, m.width)...)
		l.stop = &tea.Position{X: m.width - 1 - boxInset/2, Y: 2}
	}
	free -= len(l.top) - 1

	queue := m.queue()
	if m.card != nil {
		l.pending = append(m.card.rows(m.input.Value(), len(m.chat.Cards), m.width, free-len(queue)-minRoom), queue...)
	} else {
		l.pending = append([]string{m.activity(now)}, queue...)
	}
	l.pending = l.pending[:max(min(len(l.pending), free), 0)]
	l.room = max(free-len(l.pending), 0)
	return l
}

func (l layout) onStop(x, y int) bool {
	return l.stop != nil && y == l.stop.Y && x <= l.stop.X && x > l.stop.X-len(stopLabel)
}

func (m *model) View() tea.View {
	v := tea.View{AltScreen: true, MouseMode: tea.MouseModeCellMotion}
	if m.width < minWidth || m.height < minHeight {
		v.Content = oneRow("The window is too small.", m.width)
		return v
	}
	l, talk := m.layout(), m.welcome()
	if len(m.history.blocks) > 0 {
		talk = m.history.view(l.room)
	}
	talk = append(talk, make([]string, l.room)...)[:l.room]
	above := slices.Concat(l.top, talk, l.pending)
	rows := slices.Concat(above, l.input, l.footer)
	for i, row := range rows {
		rows[i] = ansi.Truncate(row, m.width, "")
	}
	v.Content = strings.Join(rows[:min(len(rows), m.height)], "\n")
	v.Cursor = m.input.Cursor()
	if v.Cursor != nil {
		v.Cursor.Y += len(above) + 1
	}
	return v
}

func (m *model) header(status string) string {
	c := m.chat
	position := filepath.Base(c.Project)
	switch {
	case c.Kind == rules.PrepareChat:
		position += " · preparing"
	case c.Branch != "":
		position += " · " + c.Branch
	}
	left := accent.Bold(true).Render("rondo") + " " + bold.Render(oneRow(position, m.width/2)) + "  " + faint.Render(oneRow(c.Title, m.width))
	return justify(left, status, m.width)
}

func (m *model) welcome() []string {
	rows := []string{"", oneRow("A chat in "+m.chat.Dir, m.width-2), ""}
	first := []tip{{"/loop 5m PROMPT", "Repeat a prompt; with no interval the agent sets the pace"}, {"/", "Commands and skills"}}
	for _, t := range slices.Concat(first, keyTips) {
		rows = append(rows, accent.Render(text.Pad(t.key, 18))+faint.Render(t.about))
	}
	return marked("  ", rows)
}

func (m *model) activity(now time.Time) string {
	var status, more string
	if m.history.top != nil {
		more = warn.Render("↓ more below · esc")
	}
	if m.working() {
		frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		status = accent.Render(string(frames[now.UnixNano()/int64(spinPace)%int64(len(frames))]) + " Working")
	}
	if took := now.Sub(m.busySince).Truncate(time.Second); m.chat.Busy && took > 0 {
		status += faint.Render(" " + spec.Duration(took).String())
	}
	return justify(status, more, m.width)
}

func (m *model) queue() (rows []string) {
	for i, content := range m.chat.Queue {
		if more := len(m.chat.Queue) - i; i == queueRows-1 && more > 1 {
			return append(rows, faint.Render("  queued: "+text.Count(more, "more message")))
		}
		rows = append(rows, faint.Render("  queued: ")+oneRow(content, m.width-10))
	}
	return rows
}

func (m *model) footer() []string {
	switch {
	case m.problem != "":
		rows := marked(bad.Render("! "), wrap(m.problem, bad, m.width-2))
		return rows[:min(len(rows), menuRows)]
	case len(m.menu.options) > 0:
		return m.menu.rows(m.width)
	}
	c := m.chat
	mode := faint.Render(string(c.Permission))
	if c.Permission == spec.Full {
		mode = bad.Render("full")
	}
	if c.Plan {
		mode = warn.Bold(true).Render("plan mode") + faint.Render(" · ") + mode
	}
	profile := oneRow(strings.Join([]string{c.Agent, c.Model, c.Effort}, " "), m.width)
	hint := m.hint()
	if !m.leaving && ansi.StringWidth(mode+hint)+minProfile > m.width {
		hint = ""
	}
	return []string{justify("  "+mode+faint.Render(" · "+profile), hint, m.width)}
}

func (m *model) hint() string {
	switch {
	case m.leaving:
		return warn.Render("ctrl+c again to leave")
	case m.card != nil:
		return faint.Render("↑↓ choose · enter confirms · ctrl+c stops")
	case m.chat.Busy:
		return faint.Render("enter queues · ctrl+c stops")
	}
	return faint.Render("/ commands · ctrl+j new line")
}

func (m *model) placeholder() string {
	if m.card == nil {
		return "Message the agent"
	}
	switch o, _ := m.card.pick(""); {
	case o != nil && o.explained:
		return "Tell the agent what to do instead"
	case m.card.Kind == agent.Question:
		return "Choose, or type your own answer"
	}
	return "Type y or n, or choose"
}
