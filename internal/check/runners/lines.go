package runners

import (
	"bytes"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// maxLine is far above what go test writes: it cuts long output into events.
const maxLine = 1 << 20

// Lines cuts output into lines, and drops the part of each past a limit.
type Lines struct{ partial []byte }

// Split calls each for every line that b completes. The line is valid only during the call.
func (l *Lines) Split(b []byte, limit int, each func(line []byte)) {
	for {
		line, rest, complete := bytes.Cut(b, []byte{'\n'})
		l.partial = append(l.partial, line[:min(len(line), limit-len(l.partial))]...)
		if !complete {
			return
		}
		each(l.partial)
		l.partial = l.partial[:0]
		b = rest
	}
}

// Flush passes on a last line that had no newline.
func (l *Lines) Flush(each func(line []byte)) {
	if len(l.partial) > 0 {
		each(l.partial)
		l.partial = l.partial[:0]
	}
}

// A lineWriter calls a function for each line that is written to it.
type lineWriter struct {
	lines Lines
	each  func(line []byte)
}

func (w *lineWriter) Write(b []byte) (int, error) {
	w.lines.Split(b, maxLine, w.each)
	return len(b), nil
}

func (w *lineWriter) flush() { w.lines.Flush(w.each) }

// plain returns a line without colour codes.
func plain(line []byte) string {
	text := strings.TrimSuffix(string(line), "\r")
	if strings.Contains(text, "\x1b") {
		return ansi.Strip(text)
	}
	return text
}
