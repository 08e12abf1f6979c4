// Package markdown lays an agent's Markdown out as lines of styled text, for
// faces that have no browser. What it returns is free of control characters.
// It does not know how a style is drawn.
package markdown

import (
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/rondo/rondo/internal/transcript"
)

// Style is a set of ways in which text stands out.
type Style uint8

// The styles.
const (
	Bold Style = 1 << iota
	Italic
	Struck
	Code
	Heading
	// Address is where a link leads. It is always shown, so no label can hide it.
	Address
	// Frame is what is drawn around the text: bullets, bars and rules.
	Frame
)

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Line is one line, before any wrapping.
type Line struct {
	// Lead starts the line, and Hang starts each further row if it wraps.
	Lead, Hang string
	Spans      []Span
	// Fixed marks code and tables, whose columns must stay in line.
	Fixed bool
}

// maxDepth keeps quotes and lists from indenting their text off the screen.
const maxDepth = 8

var reader = sync.OnceValue(func() parser.Parser {
	return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
})

// Lines lays out a text, which may stop anywhere, as a stream does. Tables are
// fitted to width. A text that is TooLarge is shown as it was written.
func Lines(source string, width int) []Line {
	source = transcript.Safe(source)
	if TooLarge(source) {
		return Plain(source, 0)
	}
	l := layout{source: []byte(source), width: width}
	return l.children(reader().Parse(text.NewReader(l.source)), true)
}

// TooLarge reports whether a text could cost too much to read as Markdown. The
// parser's work can grow faster than the text, and so can the result: every row
// of a table gets all the header's cells, and every link its reference's address.
func TooLarge(source string) bool {
	const maxBytes, maxCells, maxRepeated = 64 << 10, 100_000, 16 << 20
	if len(source) > maxBytes {
		return true
	}
	var lines, longest, columns int
	for line := range strings.Lines(source) {
		lines++
		longest = max(longest, len(line))
		columns = max(columns, strings.Count(line, "|"))
	}
	return lines*columns > maxCells || (lines+strings.Count(source, "["))*longest > maxRepeated
}

type layout struct {
	source       []byte
	width, depth int
}

// children lays out the blocks in a node, with a blank line between them if spaced.
func (l layout) children(parent ast.Node, spaced bool) (lines []Line) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		block := l.block(n)
		if spaced && len(lines) > 0 && len(block) > 0 {
			lines = append(lines, Line{})
		}
		lines = append(lines, block...)
	}
	return lines
}

func (l layout) block(node ast.Node) []Line {
	switch n := node.(type) {
	case *ast.Heading:
		return split(l.inline(nil, n, Heading))
	case *ast.Paragraph, *ast.TextBlock:
		return split(l.inline(nil, n, 0))
	case *ast.ThematicBreak:
		return []Line{{Spans: []Span{{"────────", Frame}}}}
	case *ast.Blockquote:
		return l.nested(n, "│ ", "│ ", true)
	case *ast.List:
		return l.children(n, !n.IsTight)
	case *ast.ListItem:
		list, mark := n.Parent().(*ast.List), "• "
		if list.IsOrdered() {
			mark = strconv.Itoa(list.Start) + ". "
			list.Start++
		}
		return l.nested(n, mark, strings.Repeat(" ", utf8.RuneCountInString(mark)), !list.IsTight)
	case *gfm.Table:
		return l.table(n)
	}
	return l.verbatim(node)
}

func (l layout) nested(n ast.Node, lead, hang string, spaced bool) []Line {
	l.depth++
	if l.depth > maxDepth {
		return l.children(n, spaced)
	}
	l.width -= utf8.RuneCountInString(hang)
	lines := l.children(n, spaced)
	if len(lines) == 0 {
		lines = []Line{{}}
	}
	for i := range lines {
		lines[i].Lead, lines[i].Hang = lead+lines[i].Lead, hang+lines[i].Hang
		lead = hang
	}
	return lines
}

// verbatim lays out code, and HTML, which is shown as it was written.
func (l layout) verbatim(n ast.Node) []Line {
	code := string(n.Lines().Value(l.source))
	if html, ok := n.(*ast.HTMLBlock); ok && html.HasClosure() {
		code += string(html.ClosureLine.Value(l.source))
	}
	return Verbatim(code)
}

// Verbatim lays out text in which nothing is markup, such as a command.
func Verbatim(code string) (lines []Line) {
	for line := range strings.Lines(transcript.Safe(code)) {
		lines = append(lines, Line{Spans: []Span{{strings.TrimSuffix(line, "\n"), Code}}, Fixed: true})
	}
	return lines
}

// Plain lays out text in one style. Nothing in it is markup.
func Plain(text string, style Style) []Line { return split([]Span{{text, style}}) }

// split ends a line at each newline. It makes the spans safe again, because a
// character reference can spell a control character.
func split(spans []Span) []Line {
	lines := []Line{{}}
	for _, s := range spans {
		for i, part := range strings.Split(transcript.Safe(s.Text), "\n") {
			if i > 0 {
				lines = append(lines, Line{})
			}
			if last := &lines[len(lines)-1]; part != "" {
				last.Spans = append(last.Spans, Span{part, s.Style})
			}
		}
	}
	return lines
}
