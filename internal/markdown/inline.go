package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

// inline appends the text in a node to spans.
func (l layout) inline(spans []Span, parent ast.Node, style Style) []Span {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			spans = append(spans, Span{l.text(n), style})
		case *ast.CodeSpan:
			spans = l.inline(spans, n, style|Code)
		case *ast.Emphasis:
			stress := Italic
			if n.Level > 1 {
				stress = Bold
			}
			spans = l.inline(spans, n, style|stress)
		case *gfm.Strikethrough:
			spans = l.inline(spans, n, style|Struck)
		case *ast.Link:
			spans = l.link(spans, n, string(n.Destination), style)
		case *ast.Image:
			spans = l.link(spans, n, string(n.Destination), style)
		case *ast.AutoLink:
			spans = append(spans, Span{string(n.Label(l.source)), style | Address})
		case *ast.RawHTML:
			spans = append(spans, Span{string(n.Segments.Value(l.source)), style})
		}
	}
	return spans
}

// text keeps every line break, since in a chat they are meant.
func (l layout) text(n *ast.Text) string {
	value := n.Value(l.source)
	if !n.IsRaw() {
		value = util.UnescapePunctuations(util.ResolveNumericReferences(util.ResolveEntityNames(value)))
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		return string(value) + "\n"
	}
	return string(value)
}

func (l layout) link(spans []Span, n ast.Node, address string, style Style) []Span {
	label := l.inline(nil, n, style)
	if len(label) == 0 || joined(label) == address {
		return append(spans, Span{address, style | Address})
	}
	return append(append(spans, label...), Span{" (", style}, Span{address, style | Address}, Span{")", style})
}

func joined(spans []Span) string {
	var b strings.Builder
	for _, s := range spans {
		b.WriteString(s.Text)
	}
	return b.String()
}
