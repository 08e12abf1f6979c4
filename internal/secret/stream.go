package secret

import (
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/transcript"
)

// Stream masks entries on their way to a sink. A secret can be split across
// chunks, so the end of a chunk that could begin one waits for the next.
type Stream struct {
	masker Masker
	sink   transcript.Sink

	mu   sync.Mutex
	held []transcript.Entry // at most one for each open stream
}

// Stream returns a Stream into sink. Call Flush after the last entry.
func (m Masker) Stream(sink transcript.Sink) *Stream { return &Stream{masker: m, sink: sink} }

// Write masks an entry and passes it on; it is a transcript.Sink.
func (s *Stream) Write(e transcript.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release(func(held transcript.Entry) bool { return ends(e, held) })
	if !e.Kind.Streams() {
		s.send(e)
		return
	}
	if i := slices.IndexFunc(s.held, func(h transcript.Entry) bool { return h.Kind == e.Kind && h.ID == e.ID }); i >= 0 {
		e.Text = s.held[i].Text + e.Text
		s.held = slices.Delete(s.held, i, i+1)
	}
	rest, n := e, s.masker.maskableLength(e.Text)
	e.Text, rest.Text = e.Text[:n], strings.Clone(e.Text[n:])
	if e.Text != "" {
		s.send(e)
	}
	if rest.Text != "" {
		s.held = append(s.held, rest)
	}
}

// Flush passes on all that is held back.
func (s *Stream) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release(func(transcript.Entry) bool { return true })
}

// ends reports whether e shows that the stream of a held chunk is over.
func ends(e, held transcript.Entry) bool {
	switch e.Kind {
	case transcript.Prompt:
		return true
	case transcript.ToolEnd:
		return held.Kind == transcript.Output && held.ID == e.ID
	case transcript.Tool, transcript.Text, transcript.Thought:
		return held.Kind != transcript.Output && (held.Kind != e.Kind || held.ID != e.ID)
	default:
		return false
	}
}

func (s *Stream) release(over func(transcript.Entry) bool) {
	s.held = slices.DeleteFunc(s.held, func(held transcript.Entry) bool {
		if !over(held) {
			return false
		}
		s.send(held)
		return true
	})
}

func (s *Stream) send(e transcript.Entry) {
	e.Text = s.masker.Mask(e.Text)
	s.sink(e)
}

// maskableLength returns how much of text can be masked now, whatever follows it.
func (m Masker) maskableLength(text string) int {
	if len(m.values) == 0 {
		return len(text)
	}
	// Start early enough to step over a whole secret that ends in its own beginning.
	for i := max(len(text)-2*len(m.values[0]), 0); i < len(text); {
		next := i + 1
		for _, value := range m.values {
			if len(text)-i < len(value) && strings.HasPrefix(value, text[i:]) {
				return i
			}
			if strings.HasPrefix(text[i:], value) {
				next = i + len(value)
				break
			}
		}
		i = next
	}
	return len(text)
}
