package check

import (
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
