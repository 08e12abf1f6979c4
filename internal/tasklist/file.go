package tasklist

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// A file keeps how it was saved beside the text that is parsed, so that an edit can leave the rest alone.
type file struct {
	encoding encoding.Encoding
	// saved is in UTF-8, with any byte order mark and with its own line ends. text has no mark, and no lone carriage return.
	saved, text []byte
	lineStarts  []int
}

func decode(data []byte) file {
	f := file{encoding: encoding.Nop}
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		f.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		f.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	f.saved, _ = f.encoding.NewDecoder().Bytes(data) // A broken character is replaced, and is no error.
	f.text = bytes.Clone(bytes.TrimPrefix(f.saved, []byte("\ufeff")))
	f.lineStarts = []int{0}
	for i, b := range f.text {
		if b == '\r' && !bytes.HasPrefix(f.text[i:], []byte("\r\n")) {
			f.text[i] = '\n'
		}
		if f.text[i] == '\n' {
			f.lineStarts = append(f.lineStarts, i+1)
		}
	}
	return f
}

// line gives the number of the line that holds an offset.
func (f file) line(offset int) int {
	n, _ := slices.BinarySearch(f.lineStarts, offset+1)
	return n
}

func (f file) lineStart(offset int) int { return f.lineStarts[f.line(offset)-1] }

// excerpt returns a part of the text, the same however the file was saved.
func (f file) excerpt(from, to int) string {
	lines := strings.Split(strings.ToValidUTF8(string(f.text[from:to]), "\ufffd"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// An edit replaces a span of the text.
type edit struct {
	from, to int
	with     string
}

// apply returns the saved bytes with the edits made.
func (f file) apply(edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int { return a.from - b.from })
	mark := len(f.saved) - len(f.text)
	var out []byte
	at := 0
	for _, e := range slices.Compact(edits) {
		out = append(append(out, f.saved[at:mark+e.from]...), e.with...)
		at = mark + e.to
	}
	out, _ = f.encoding.NewEncoder().Bytes(append(out, f.saved[at:]...)) // UTF-16 can hold every character.
	return out
}
