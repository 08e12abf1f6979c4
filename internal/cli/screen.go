package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/rondo/rondo/internal/transcript"
)

// style is the parameter of an SGR escape code.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// span is text with a style. A screen prints nothing else, and makes each
// span's text safe, so no agent's escape codes can reach the terminal.
type span struct {
	style style
	text  string
}

func (s style) f(format string, args ...any) span { return span{s, fmt.Sprintf(format, args...)} }

func (s style) of(text string) span { return span{s, text} }

// screen is stdout or stderr.
type screen struct {
	file             *os.File
	terminal, colour bool
	// pinned counts the lines at the bottom that the next write replaces.
	pinned int
	// midLine is set while streamed text has left its line open.
	midLine bool
}

func newScreen(f *os.File) *screen {
	terminal := term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
	return &screen{file: f, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == ""}
}

func (s *screen) width() int {
	if width, _, err := term.GetSize(int(s.file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func (s *screen) render(spans ...span) string {
	var b strings.Builder
	for _, sp := range spans {
		if text := transcript.Safe(sp.text); s.colour && sp.style != plain && text != "" {
			b.WriteString("\x1b[" + string(sp.style) + "m" + text + "\x1b[m")
		} else {
			b.WriteString(text)
		}
	}
	return b.String()
}

func (s *screen) emit(rendered string) {
	if s.pinned > 0 {
		rendered = "\r" + ansi.CursorUp(s.pinned) + ansi.EraseScreenBelow + rendered
		s.pinned = 0
	}
	_, _ = s.file.WriteString(rendered)
}

func (s *screen) write(spans ...span) { s.emit(s.render(spans...)) }

func (s *screen) line(spans ...span) { s.emit(s.render(spans...) + "\n") }

// stream prints text that comes in pieces, and endLine closes the line that they left open.
func (s *screen) stream(piece span) {
	s.write(piece)
	s.midLine = !strings.HasSuffix(piece.text, "\n")
}

func (s *screen) endLine() {
	if s.midLine {
		s.line()
		s.midLine = false
	}
}

// pin shows lines at the bottom of a terminal until the next write. Each is
// cut to one row, or they could not be counted to be erased.
func (s *screen) pin(lines ...[]span) {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(ansi.Truncate(oneLine(s.render(line...)), s.width()-1, "…") + "\n")
	}
	s.emit(b.String())
	s.pinned = len(lines)
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return r
	}, text)
}

// prose prints indented text. In a terminal it is wrapped, and what is in
// backticks stands out and stays whole, since it is there to be copied.
func (s *screen) prose(indent, text string) { s.styledProse(plain, indent, text) }

func (s *screen) styledProse(base style, indent, text string) {
	if !s.terminal {
		s.line(plain.of(indent + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+indent)))
		return
	}
	const noBreak = "\u00a0"
	for line := range strings.Lines(strings.TrimSpace(text)) {
		var spans []span
		look := base
		if title, ok := strings.CutPrefix(line, "### "); ok {
			look, line = dim, title
		}
		for i, part := range strings.Split(strings.TrimSuffix(line, "\n"), "`") {
			switch whole := strings.ReplaceAll(part, " ", noBreak); {
			case i%2 == 0:
				spans = append(spans, look.of(part))
			case s.colour:
				spans = append(spans, cyan.of(whole))
			default:
				spans = append(spans, plain.of("`"+whole+"`"))
			}
		}
		row, room := "", min(s.width(), 110)-len(indent)
		for word := range strings.SplitSeq(s.render(spans...), " ") {
			if row != "" && ansi.StringWidth(row+word) > room {
				s.emit(indent + strings.ReplaceAll(strings.TrimRight(row, " "), noBreak, " ") + "\n")
				row = ""
			}
			row += word + " "
		}
		s.emit(indent + strings.ReplaceAll(strings.TrimRight(row, " "), noBreak, " ") + "\n")
	}
}

// table prints rows in columns. In a terminal each row is cut to fit.
func (s *screen) table(header []string, rows [][]span) {
	if header != nil {
		top := make([]span, len(header))
		for i, title := range header {
			top[i] = dim.of(title)
		}
		rows = append([][]span{top}, rows...)
	}
	type cell struct {
		text  string
		width int
	}
	cells, widths := make([][]cell, len(rows)), map[int]int{}
	for r, row := range rows {
		cells[r] = make([]cell, len(row))
		for i, content := range row {
			text := oneLine(s.render(content))
			cells[r][i] = cell{text, ansi.StringWidth(text)}
			widths[i] = max(widths[i], cells[r][i].width)
		}
	}
	var b strings.Builder
	width := s.width()
	for _, row := range cells {
		line := ""
		for i, c := range row {
			line += c.text + strings.Repeat(" ", widths[i]-c.width+2)
		}
		line = strings.TrimRight(line, " ")
		if s.terminal {
			line = ansi.Truncate(line, width, "…")
		}
		b.WriteString(line + "\n")
	}
	s.emit(b.String())
}

// raw prints a document: byte for byte into a file or pipe, and made safe in a terminal.
func (s *screen) raw(text string) {
	if s.terminal {
		text = transcript.Safe(text)
	}
	s.emit(text)
}

// hunks prints the lines of a unified diff.
func (s *screen) hunks(indent, diff string) {
	styles := map[byte]style{'+': green, '-': red, '@': cyan, 'd': bold}
	for line := range strings.Lines(diff) {
		s.line(styles[line[0]].of(indent + strings.TrimSuffix(line, "\n")))
	}
}
