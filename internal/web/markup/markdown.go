// Package markup turns untrusted text into HTML in which it stays
// text. It knows nothing of pages or loops.
package markup

import (
	"html"
	"io"
	"net/url"
	"reflect"
	"slices"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extensionast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/rondo/rondo/internal/markdown"
)

// With no parser for HTML, a tag is read as the text that it is.
var converter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
			parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
			parser.WithASTTransformers(util.Prioritized(focusableTables{}, 0)),
		)),
		goldmark.WithExtensions(
			// The default way to align is a style attribute, which the page's policy forbids.
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.Linkify,
		),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(links{}, 0))),
	)
})

func without(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == reflect.TypeOf(unwanted) })
}

// Markdown writes Markdown as HTML that loads nothing and runs nothing.
func Markdown(w io.Writer, text string) error {
	if markdown.TooLarge(text) {
		_, err := io.WriteString(w, "<pre>"+html.EscapeString(text)+"</pre>")
		return err
	}
	return converter().Convert([]byte(text), w)
}

// focusableTables lets the keyboard scroll a table that is wider than the page.
type focusableTables struct{}

func (focusableTables) Transform(doc *ast.Document, _ text.Reader, _ parser.Context) {
	_ = ast.Walk(doc, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if node.Kind() == extensionast.KindTable {
			node.SetAttributeString("tabindex", []byte("0"))
		}
		return ast.WalkContinue, nil
	})
}

// links renders an image as a link, since fetching one tells its host what the
// address holds, and renders a link only if it leads to the web.
type links struct{}

func (links) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, renderLink)
	}
}

func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var address, label []byte
	switch n := node.(type) {
	case *ast.Link:
		address = n.Destination
	case *ast.Image:
		address = n.Destination
		if !n.HasChildren() {
			label = address
		}
	case *ast.AutoLink:
		address, label = n.URL(source), n.Label(source)
	}
	var open, end string
	if u, err := url.Parse(string(address)); err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") {
		open, end = `<a href="`+html.EscapeString(u.String())+`" target="_blank" rel="noreferrer">`, "</a>"
	}
	if entering {
		end = open + html.EscapeString(string(label))
	}
	_, err := w.WriteString(end)
	return ast.WalkContinue, err
}
