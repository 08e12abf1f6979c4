package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/text"
)

const menuRows = 6

// menu offers ways to finish the last word of the input.
type menu struct {
	// The input is before and then word.
	before, word string
	options      []agent.Command
	chosen       int
}

// offer updates the menu for the input. If the input has not changed, the menu stays as it is, open or closed.
func (u *menu) offer(text string, v chat.View) {
	if text == u.before+u.word {
		return
	}
	start := strings.LastIndexByte(text, ' ') + 1
	*u = menu{before: text[:start], word: text[start:]}
	word := strings.ToLower(u.word)
	name, called := strings.CutPrefix(word, "/")
	var others []agent.Command
	for _, c := range candidates(strings.Fields(u.before), word, v) {
		switch lower := strings.ToLower(c.Name); {
		case lower == word:
			u.options = slices.Insert(u.options, 0, c)
		case strings.HasPrefix(lower, word):
			u.options = append(u.options, c)
		case called && strings.Contains(lower, name):
			others = append(others, c)
		}
	}
	u.options = append(u.options, others...)
}

func candidates(before []string, word string, v chat.View) (found []agent.Command) {
	calls := strings.HasPrefix(word, "/") || strings.HasPrefix(word, "$")
	switch {
	case calls && (len(before) == 0 || before[0] == "/loop" && len(before) <= 2):
		return v.Commands
	case len(before) == 0 || before[0] != "/model":
		return nil
	}
	for _, model := range v.Models {
		if len(before) == 1 {
			found = append(found, agent.Command{Name: model.ID, About: strings.Join(model.Efforts, " ")})
		} else if len(before) == 2 && before[1] == model.ID {
			for _, effort := range model.Efforts {
				found = append(found, agent.Command{Name: effort})
			}
		}
	}
	return found
}

// unfinished reports whether Enter should complete the word, and not yet send it.
func (u *menu) unfinished() bool {
	return len(u.options) > 0 && (u.word != "" || u.chosen > 0) && !strings.EqualFold(u.options[u.chosen].Name, u.word)
}

func (u *menu) completed() string { return u.before + oneRow(u.options[u.chosen].Name, 200) + " " }

func (u *menu) rows(width int) (rows []string) {
	first, column := max(u.chosen-menuRows+1, 0), 0
	end := min(first+menuRows, len(u.options))
	for _, c := range u.options[first:end] {
		column = max(column, ansi.StringWidth(oneRow(c.Name, width/3)))
	}
	for i := first; i < end; i++ {
		name, about := text.Pad(oneRow(u.options[i].Name, width/3), column+2), oneRow(u.options[i].About, width)
		row, count := "  "+name+faint.Render(about), ""
		if i == u.chosen {
			row, count = accent.Bold(true).Render("› "+name)+about, faint.Render(fmt.Sprintf("%d/%d", i+1, len(u.options)))
		}
		rows = append(rows, justify(row, count, width))
	}
	return rows
}
