package check

import (
	"bytes"
	"time"
	"unicode/utf8"

	"github.com/rondo/rondo/internal/transcript"
)

// stream tells a sink of one command as it runs.
type stream struct {
	sink transcript.Sink
	id   string
	// held is the start of a character whose end has not come yet.
	held []byte
}

func (s *stream) begin(title string) { s.send(transcript.Tool, title, false) }

func (s *stream) Write(b []byte) (int, error) {
	s.held = append(s.held, b...)
	whole := len(s.held)
	for i := max(whole-utf8.UTFMax+1, 0); i < whole; i++ {
		if !utf8.FullRune(s.held[i:]) {
			whole = i
		}
	}
	s.send(transcript.Output, string(s.held[:whole]), false)
	s.held = append(s.held[:0], s.held[whole:]...)
	return len(b), nil
}

func (s *stream) end(summary string, failed bool) {
	s.send(transcript.Output, string(s.held), false)
	s.send(transcript.ToolEnd, summary, failed)
}

func (s *stream) send(kind transcript.Kind, text string, failed bool) {
	if s.sink != nil && text != "" {
		s.sink(transcript.Entry{At: time.Now(), Kind: kind, ID: s.id, Text: text, Failed: failed})
	}
}

// splitter cuts output into lines, and drops the part of each past a limit.
type splitter struct{ partial []byte }

// split calls each for every line that b completes. The line is only lent.
func (s *splitter) split(b []byte, limit int, each func(line []byte)) {
	for {
		line, rest, complete := bytes.Cut(b, []byte{'\n'})
		if s.partial = appendUpTo(s.partial, line, limit); !complete {
			return
		}
		each(s.partial)
		s.partial, b = s.partial[:0], rest
	}
}

// flush passes on a last line that had no newline.
func (s *splitter) flush(each func(line []byte)) {
	if len(s.partial) > 0 {
		each(s.partial)
		s.partial = s.partial[:0]
	}
}

func appendUpTo(to, b []byte, limit int) []byte {
	return append(to, b[:min(len(b), limit-len(to))]...)
}
