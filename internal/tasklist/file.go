package tasklist

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"
)

// A file keeps the bytes as they were saved beside the text that is parsed, so that an edit can leave the rest alone.
type file struct {
	saved []byte
	text  []byte // UTF-8, without a byte order mark
	// order is set if the file is in UTF-16.
	order      byteOrder
	lineStarts []int
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func decode(data []byte) file {
	f := file{saved: data}
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		f.order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		f.order = binary.BigEndian
	}
	if f.order == nil {
		f.text = bytes.Clone(bytes.TrimPrefix(data, []byte("\ufeff")))
	} else {
		var units []uint16
		for i := 2; i+1 < len(data); i += 2 {
			units = append(units, f.order.Uint16(data[i:]))
		}
		f.text = []byte(string(utf16.Decode(units)))
	}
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
	if f.order != nil {
		mark = 2
	}
	out, rest := bytes.Clone(f.saved[:mark]), f.saved[mark:]
	at := 0
	for _, e := range slices.Compact(edits) {
		kept := len(f.encode(string(f.text[at:e.from])))
		replaced := len(f.encode(string(f.text[e.from:e.to])))
		out = append(append(out, rest[:kept]...), f.encode(e.with)...)
		rest = rest[kept+replaced:]
		at = e.to
	}
	return append(out, rest...)
}

func (f file) encode(text string) []byte {
	if f.order == nil {
		return []byte(text)
	}
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = f.order.AppendUint16(out, unit)
	}
	return out
}
