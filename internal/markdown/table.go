package markdown

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	gfm "github.com/yuin/goldmark/extension/ast"
)

const gutter = "  "

// table lays a table out in columns or, if they would not fit, a row at a time.
func (l layout) table(n *gfm.Table) (lines []Line) {
	var rows [][][]Span
	widths := make([]int, len(n.Alignments))
	for row, style := n.FirstChild(), Bold; row != nil; row, style = row.NextSibling(), 0 {
		cells := make([][]Span, len(widths))
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(cells); i, cell = i+1, cell.NextSibling() {
			for _, line := range split(l.inline(nil, cell, style)) {
				cells[i] = append(cells[i], line.Spans...)
			}
			widths[i] = max(widths[i], ansi.StringWidth(joined(cells[i])))
		}
		rows = append(rows, cells)
	}
	var rules []string
	for _, width := range widths {
		rules = append(rules, strings.Repeat("─", width))
	}
	rule := strings.Join(rules, gutter)
	if ansi.StringWidth(rule) > l.width && len(rows) > 1 {
		return records(rows[0], rows[1:])
	}
	for r, cells := range rows {
		var spans []Span
		for i, cell := range cells {
			pad := strings.Repeat(" ", widths[i]-ansi.StringWidth(joined(cell)))
			if n.Alignments[i] == gfm.AlignRight {
				spans, pad = append(spans, Span{Text: pad}), ""
			}
			spans = append(spans, cell...)
			if i < len(cells)-1 {
				spans = append(spans, Span{Text: pad + gutter})
			}
		}
		lines = append(lines, Line{Spans: spans, Fixed: true})
		if r == 0 {
			lines = append(lines, Line{Spans: []Span{{rule, Frame}}, Fixed: true})
		}
	}
	return lines
}

func records(header [][]Span, rows [][][]Span) (lines []Line) {
	for r, cells := range rows {
		if r > 0 {
			lines = append(lines, Line{})
		}
		for i, cell := range cells {
			lines = append(lines, Line{Hang: gutter, Spans: append([]Span{{joined(header[i]) + ": ", Bold}}, cell...)})
		}
	}
	return lines
}
