package tui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rondo/rondo/internal/markdown"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
)

// Only the terminal's own sixteen colours are used. They suit its theme, so
// there is no need to ask for its background, which some never answer.
var (
	plain  = lipgloss.NewStyle()
	bold   = plain.Bold(true)
	faint  = plain.Faint(true)
	accent = plain.Foreground(lipgloss.Cyan)
	good   = plain.Foreground(lipgloss.Green)
	warn   = plain.Foreground(lipgloss.Yellow)
	bad    = plain.Foreground(lipgloss.Red)
	button = plain.Reverse(true)
)

// draw turns lines into rows no wider than width, in a base style.
func draw(lines []markdown.Line, base lipgloss.Style, width int) (rows []string) {
	for _, line := range lines {
		var text strings.Builder
		for _, s := range line.Spans {
			text.WriteString(styled(base, s.Style).Render(s.Text))
		}
		room, body := max(width-ansi.StringWidth(line.Hang), 1), text.String()
		if ansi.StringWidth(body) > room {
			if line.Fixed {
				body = ansi.Hardwrap(body, room, true)
			}
			body = lipgloss.Wrap(body, room, "")
		}
		lead := line.Lead
		for row := range strings.SplitSeq(body, "\n") {
			if lead != "" {
				row = faint.Render(lead) + row
			}
			rows, lead = append(rows, row), line.Hang
		}
	}
	return rows
}

func styled(s lipgloss.Style, style markdown.Style) lipgloss.Style {
	for _, way := range []struct {
		style        markdown.Style
		drawSettings lipgloss.Style
	}{
		{markdown.Bold, bold}, {markdown.Italic, plain.Italic(true)}, {markdown.Struck, plain.Strikethrough(true)}, {markdown.Code, accent},
		{markdown.Heading, bold.Foreground(lipgloss.Magenta)}, {markdown.Address, plain.Foreground(lipgloss.Blue)}, {markdown.Frame, faint},
	} {
		if style&way.style != 0 {
			s = s.Inherit(way.drawSettings)
		}
	}
	return s
}

// wrap draws text in which nothing is markup.
func wrap(text string, style lipgloss.Style, width int) []string {
	return draw(markdown.Plain(strings.TrimRight(text, "\n"), 0), style, width)
}

// oneRow makes any text safe, and fits it in one row.
func oneRow(text string, width int) string {
	return ansi.Truncate(strings.Join(strings.Fields(transcript.Safe(text)), " "), max(width, 0), "…")
}

// marked puts a mark before the first row, and indents the others to match.
func marked(mark string, rows []string) []string {
	indent := strings.Repeat(" ", ansi.StringWidth(mark))
	for i := range rows {
		rows[i], mark = mark+rows[i], indent
	}
	return rows
}

// justify puts two texts at the ends of a row. The left one is shortened if they do not fit.
func justify(left, right string, width int) string {
	room := width - ansi.StringWidth(right)
	return text.Pad(ansi.Truncate(left, max(room-1, 0), "…"), room) + right
}

// boxInset is the width that a box takes from its rows.
const boxInset = 4

func box(title string, rows []string, edge lipgloss.Style, width int) []string {
	inner := max(width-boxInset, 1)
	title = " " + oneRow(title, inner-2) + " "
	rule := strings.Repeat("─", max(inner+1-ansi.StringWidth(title), 0))
	framed := []string{edge.Render("╭─") + edge.Bold(true).Render(title) + edge.Render(rule+"╮")}
	for _, row := range rows {
		framed = append(framed, edge.Render("│ ")+text.Pad(ansi.Truncate(row, inner, "…"), inner)+edge.Render(" │"))
	}
	return append(framed, edge.Render("╰"+strings.Repeat("─", inner+2)+"╯"))
}
