package stdio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/rondo/rondo/internal/transcript"
)

// What an agent sends is bounded, in bytes.
const (
	// maxLine is the longest message. A longer one is skipped, with a notice.
	maxLine = 16 << 20
	// MaxReply is how much of a reply's end a result keeps, and the longest
	// question or plan.
	MaxReply = 64 << 10
	// maxTitle holds for a tool's title, its short result, an error and a notice.
	maxTitle = 2 << 10
)

// readLines calls each for every line that is not blank. It keeps only the
// first limit bytes of a line, and then says that it was cut.
func readLines(r io.Reader, limit int, each func(line []byte, cut bool)) {
	in := bufio.NewReaderSize(r, 64<<10)
	var line []byte
	cut := false
	for {
		part, err := in.ReadSlice('\n')
		room := limit - len(line)
		cut = cut || len(part) > room
		line = append(line, part[:min(room, len(part))]...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if text := bytes.TrimSpace(line); len(text) > 0 {
			each(text, cut)
		}
		if err != nil {
			return
		}
		line, cut = line[:0], false
	}
}

// oneLine makes a title of a text, and marks what it leaves out.
func oneLine(text string) string {
	first, _, more := strings.Cut(strings.TrimSpace(text), "\n")
	if more {
		first += " " + transcript.CutMark
	}
	return transcript.Head(first, maxTitle)
}

// Change shows an edit to the person who is asked to allow it.
func Change(before, after string) string {
	var b strings.Builder
	for line := range strings.Lines(before) {
		b.WriteString("-" + strings.TrimSuffix(line, "\n") + "\n")
	}
	for line := range strings.Lines(after) {
		b.WriteString("+" + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}
