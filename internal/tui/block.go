package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/markdown"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/view"
)

// block is a message, a reply, a tool call or a notice, with its rows as last drawn.
type block struct {
	transcript.Entry
	// output and ended are a tool call's.
	output string
	ended  bool
	// close leaves out the blank row above.
	close bool

	rows         []string
	drawSettings drawSettings
}

// drawSettings is all that a block's rows depend on, besides the block.
type drawSettings struct {
	width int
	// details shows reasoning, long messages and tools' output in full.
	details bool
}

// The rows shown without details.
const (
	briefOutput = 3
	briefPrompt = 12
)

func (b *block) drawn(l drawSettings) []string {
	if b.rows == nil || b.drawSettings != l {
		b.rows, b.drawSettings = b.draw(l.width-2, l.details), l
		if !b.close && len(b.rows) > 0 {
			b.rows = append([]string{""}, b.rows...)
		}
	}
	return b.rows
}

func (b *block) draw(width int, details bool) []string {
	switch b.Kind {
	case transcript.Prompt:
		rows := wrap(b.Text, bold, width)
		if more := len(rows) - briefPrompt; more > 1 && !details {
			rows = append(rows[:briefPrompt], folded(more))
		}
		if b.ID == chat.FromLoop {
			return marked(accent.Render("↻ "), rows)
		}
		return marked(accent.Render("❯ "), rows)
	case transcript.Text:
		return marked("  ", draw(markdown.Lines(rules.WithoutDecision(b.Text), width), plain, width))
	case transcript.Thought:
		if !details {
			return []string{faint.Italic(true).Render("∴ " + oneRow(strings.ReplaceAll(b.Text, "**", ""), width))}
		}
		return marked(faint.Render("∴ "), draw(markdown.Lines(b.Text, width), faint.Italic(true), width))
	case transcript.Tool:
		return b.drawCall(width, details)
	default:
		return b.drawNotice(width)
	}
}

func (b *block) drawNotice(width int) []string {
	notice := view.WithCommands(b.Text, b.Next)
	if b.Failed {
		return marked(bad.Render("! "), wrap(notice, bad, width))
	}
	if b.ID == chat.FromRondo {
		return marked(accent.Render("· "), wrap(notice, plain, width))
	}
	return marked(faint.Render("· "), wrap(notice, faint, width))
}

func (b *block) drawCall(width int, details bool) []string {
	mark := warn.Render("○ ")
	if b.Failed {
		mark = bad.Render("✗ ")
	} else if b.ended {
		mark = good.Render("✓ ")
	}
	rows, output := []string{oneRow(b.Text, width)}, strings.Trim(transcript.Safe(b.output), "\n")
	switch {
	case details:
		rows = wrap(b.Text, plain, width)
		if output != "" {
			rows = append(rows, marked(faint.Render("└ "), wrap(output, faint, width-2))...)
		}
	case output != "":
		lines := strings.Split(output, "\n")
		var tail []string
		if more := len(lines) - briefOutput; more > 1 {
			tail, lines = []string{folded(more)}, lines[more:]
		}
		for _, line := range lines {
			tail = append(tail, ansi.Truncate(faint.Render(line), width-2, "…"))
		}
		rows = append(rows, marked(faint.Render("└ "), tail)...)
	}
	return marked(mark, rows)
}

func folded(lines int) string {
	return faint.Italic(true).Render("… " + text.Count(lines, "more line") + " (ctrl+o)")
}
