package transcript

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Streams reports whether entries of this kind are chunks of a longer text.
func (k Kind) Streams() bool { return k == Text || k == Thought || k == Output }

// Join merges neighbouring chunks of one stream into one entry, which has the
// time of the first.
func Join(entries []Entry) []Entry {
	var joined []Entry
	for i := 0; i < len(entries); {
		first := entries[i]
		var text strings.Builder
		text.WriteString(first.Text)
		for i++; i < len(entries) && first.Kind.Streams() && entries[i].Kind == first.Kind && entries[i].ID == first.ID; i++ {
			text.WriteString(entries[i].Text)
		}
		first.Text = text.String()
		joined = append(joined, first)
	}
	return joined
}

// CutMark stands where text is left out.
const CutMark = "[…]"

const clipMark = "\n" + CutMark + "\n"

// Head keeps the first limit bytes of s, and marks a cut.
func Head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + CutMark
}

// Tail keeps the last limit bytes of s, and marks a cut.
func Tail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return CutMark + strings.ToValidUTF8(s[len(s)-limit:], "")
}

// Clip returns s, with a mark in place of its middle if it is longer than
// limit bytes.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	half := max(limit-len(clipMark)-utf8.UTFMax, 0) / 2
	return s[:runeStart(s, half)] + clipMark + s[runeStart(s, len(s)-half):]
}

// runeStart moves i back to the start of the character that it is in.
func runeStart(s string, i int) int {
	for j := i; j >= 0 && j > i-utf8.UTFMax; j-- {
		if j == len(s) || utf8.RuneStart(s[j]) {
			return j
		}
	}
	return i
}

// escapes matches whole CSI sequences (colours, cursor moves) and OSC ones
// (titles, links, the clipboard).
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))`)
})

// Safe returns text that can only print in a terminal. Escape sequences are
// removed, and of the control characters only newline and tab remain. It keeps
// no state: a sequence that is split across chunks loses its escape character,
// and the rest of it prints as plain text.
func Safe(text string) string {
	if strings.Contains(text, "\x1b") {
		text = escapes().ReplaceAllString(text, "")
	}
	// A carriage return would let a line overwrite what the person should see.
	text = strings.ReplaceAll(strings.TrimSuffix(text, "\r"), "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r == '\r':
			return '\n'
		case steersTerminal(r):
			return -1
		}
		return r
	}, text)
}

func steersTerminal(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// SafeJSON escapes the control characters that JSON lets through. The value
// stays the same.
func SafeJSON(encoded string) string {
	var b strings.Builder
	for _, r := range encoded {
		if r > '~' && steersTerminal(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
