package web

import (
	"context"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"

	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/web/markup"
)

// safe drops terminal escapes, and the marks that would show text in another order than it has.
func safe(text string) string { return transcript.Safe(text) }

// plain makes Markdown fit a line that has no markup.
func plain(content string) string {
	return safe(text.Clip(strings.NewReplacer("`", "", "**", "").Replace(content), 200))
}

func markdownHTML(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error { return markup.Markdown(w, safe(text)) })
}

func highlighted(syntax markup.Syntax, line string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error { return syntax.Line(w, markup.Reveal(line)) })
}

// revealed shows a command that the person is asked to allow, with nothing left out or out of order.
func revealed(command string) string {
	lines := strings.Split(command, "\n")
	for i, line := range lines {
		lines[i] = markup.Reveal(line)
	}
	return strings.Join(lines, "\n")
}

func capital(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(r)) + text[size:]
}
