package tui

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/rondo/rondo/internal/transcript"
)

const (
	inputRows = 6
	// A paste longer than this is shown as a label.
	maxInlinePaste = 400
)

// input is what the person is typing. It leaves this process only through take.
type input struct {
	textarea.Model
	// pastes holds pairs of a label and the text that it stands for.
	pastes []string
	// past holds the messages sent, and back counts how far into it the person has gone.
	past []string
	back int
}

func newInput() input {
	area := textarea.New()
	area.ShowLineNumbers = false
	area.DynamicHeight = true
	area.MaxHeight = inputRows
	area.MaxWidth = 0
	// Without a limit of its own, the text is held to the rows that are shown.
	area.MaxContentHeight = 1 << 20
	area.SetHeight(1)
	area.SetVirtualCursor(false)
	area.SetStyles(textarea.Styles{Focused: textarea.StyleState{Placeholder: faint, Prompt: accent, Selection: button}})
	area.SetPromptFunc(2, func(p textarea.PromptInfo) string {
		if p.LineNumber == 0 {
			return "❯ "
		}
		return "  "
	})
	area.KeyMap.InsertNewline.SetKeys("shift+enter", "alt+enter", "ctrl+j")
	area.KeyMap.Paste.Unbind()
	area.Focus()
	return input{Model: area}
}

func (in *input) update(msg tea.Msg) (cmd tea.Cmd) {
	before := in.Value()
	in.Model, cmd = in.Update(msg)
	if in.Value() != before {
		in.back = 0
	}
	return cmd
}

// paste never sends, whatever the text holds.
func (in *input) paste(text string) { in.update(tea.PasteMsg{Content: in.fold(text)}) }

// fold returns a label for text that would swamp the input, or lose its tabs there.
func (in *input) fold(text string) string {
	text = transcript.Safe(text)
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if lines < inputRows && len(text) <= maxInlinePaste && !strings.Contains(text, "\t") {
		return text
	}
	label := fmt.Sprintf("[paste %d: %d lines]", len(in.pastes)/2+1, lines)
	if lines == 1 {
		label = fmt.Sprintf("[paste %d: %d bytes]", len(in.pastes)/2+1, len(text))
	}
	in.pastes = append(in.pastes, label, text)
	return label
}

// take empties the input, and returns its text with the pastes in place.
func (in *input) take() string {
	text := strings.NewReplacer(in.pastes...).Replace(in.Value())
	if strings.TrimSpace(text) != "" {
		in.past = append(in.past, in.Value())
	}
	in.Reset()
	in.back = 0
	return text
}

// recall goes through the messages sent. It never replaces what is being typed.
func (in *input) recall(step int) bool {
	back := in.back + step
	if in.back == 0 && in.Value() != "" || back < 0 || back > len(in.past) {
		return false
	}
	in.Reset()
	if back > 0 {
		in.update(tea.PasteMsg{Content: in.past[len(in.past)-back]})
	}
	in.back = back
	return true
}
