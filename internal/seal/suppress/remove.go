package suppress

import (
	"bytes"
	"strings"
)

// remove takes directives, which are in order, out of a text. It leaves the layout
// that a formatter would, since a check may run one.
func remove(text string, list []directive) string {
	var out []byte
	copied := 0
	for _, d := range list {
		out = append(out, text[min(copied, d.start):d.start]...)
		rest := strings.TrimLeft(text[d.end:], " \t")
		trimmed := bytes.TrimRight(out, " \t")
		startsLine := len(trimmed) == 0 || trimmed[len(trimmed)-1] == '\n'
		afterLine, endsLine := cutLineEnd(rest)
		switch {
		case startsLine && endsLine:
			// An empty comment that set the directive apart in a Go doc comment goes with it.
			out = trimmed
			if bytes.HasSuffix(out, []byte("\n//\n")) && !strings.HasPrefix(afterLine, "//") {
				out = out[:len(out)-len("//\n")]
			}
			rest = afterLine
			if afterBlank, blank := cutLineEnd(rest); blank && endsInBlankLine(out) {
				rest = afterBlank
			}
		case endsLine:
			out = trimmed
		case startsLine:
		case strings.Contains(text[d.start:d.end], "\n"):
			// The line end may be what ends a statement.
			out = append(out[:len(trimmed)], '\n')
		case len(trimmed) == len(out) && strings.IndexByte("([{", out[len(out)-1]) < 0 && strings.IndexByte(")]},;", rest[0]) < 0:
			out = append(out, ' ')
		}
		copied = len(text) - len(rest)
	}
	return string(out) + text[copied:]
}

// cutLineEnd reports whether a text starts with a line end, or is empty, and returns what follows.
func cutLineEnd(text string) (string, bool) {
	rest, found := strings.CutPrefix(strings.TrimPrefix(text, "\r"), "\n")
	return rest, found || text == ""
}

// endsInBlankLine also holds at the start of a file.
func endsInBlankLine(text []byte) bool {
	return len(text) == 0 || bytes.HasSuffix(text, []byte("\n\n")) || bytes.HasSuffix(text, []byte("\n\r\n"))
}
