package markup

import (
	"fmt"
	"html"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Syntax colours the comments, strings, numbers and keywords of a family of
// languages. It reads a line at a time, since a diff shows only some of them.
// A full lexer would be more exact, and slow the start of every command.
type Syntax struct{ tokens *regexp.Regexp }

const keywords = `abstract|as|async|await|break|case|catch|chan|class|const|continue|def|default|defer|do|done|elif|else|elsif|end|enum|` +
	`esac|except|export|extends|false|False|fi|final|finally|fn|for|from|func|function|go|guard|if|impl|implements|import|in|interface|` +
	`lambda|let|map|match|mod|module|mut|new|nil|None|null|package|private|protected|pub|public|raise|range|return|select|self|static|` +
	`struct|switch|then|this|throw|throws|trait|true|True|try|type|use|var|void|while|with|yield`

// classes names the groups of the pattern, in order.
var classes = []string{"comment", "string", "number", "keyword"}

func family(comment string) func() Syntax {
	return sync.OnceValue(func() Syntax {
		const quoted = `"(?:[^"\\]|\\.)*"|\B'(?:[^'\\]|\\.)*'\B|` + "`[^`]*`"
		return Syntax{regexp.MustCompile(`(` + comment + `)|(` + quoted + `)|(\b\d[\w.]*)|\b(` + keywords + `)\b`)}
	})
}

var (
	slashes = family(`//.*|/\*.*?(?:\*/|$)|^\s*\*(?:/|\s.*|$)`)
	hashes  = family(`(?:^|\s)#.*`)
)

// SyntaxOf returns the syntax of a file. That of an unknown one colours nothing.
func SyntaxOf(file string) Syntax {
	among := func(list string) bool {
		return slices.Contains(strings.Fields(list), strings.TrimPrefix(path.Ext(file), "."))
	}
	switch {
	case among("go js jsx mjs cjs ts tsx json java kt scala swift rs c h cc cpp hpp m cs php dart zig proto"):
		return slashes()
	case among("py rb sh bash zsh yml yaml toml tf ex exs pl r"):
		return hashes()
	}
	return Syntax{}
}

// maxColoured leaves minified lines plain.
const maxColoured = 500

// Line writes one line as HTML.
func (s Syntax) Line(w io.Writer, line string) error {
	var b strings.Builder
	done := 0
	if s.tokens != nil && len(line) <= maxColoured {
		for _, match := range s.tokens.FindAllStringSubmatchIndex(line, -1) {
			group := slices.IndexFunc(match[2:], func(at int) bool { return at >= 0 }) / 2
			b.WriteString(html.EscapeString(line[done:match[0]]))
			b.WriteString(`<span class="` + classes[group] + `">` + html.EscapeString(line[match[0]:match[1]]) + "</span>")
			done = match[1]
		}
	}
	_, err := io.WriteString(w, b.String()+html.EscapeString(line[done:]))
	return err
}

// Reveal spells out the characters that would hide or reorder part of a line,
// so that whoever signs off on code reads what the compiler will.
func Reveal(line string) string {
	var b strings.Builder
	for _, r := range line {
		if r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&b, "‹%U›", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
