package transcript

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	// MaxSize is the size at which a transcript stops taking entries as they
	// come. From there on only the last of them are kept, and written on Close.
	MaxSize = 16 << 20
	// MaxText bounds one entry's text. A longer chunk of a stream becomes
	// several entries; any other entry loses its middle.
	MaxText = 64 << 10

	maxID   = 256
	maxTail = 128 << 10
	// entryCost stands for an entry's fixed fields, so that empty ones count.
	entryCost = 64
)

// Writer appends to one transcript.
type Writer struct {
	mu   sync.Mutex
	file *os.File
	size int64
	err  error

	// Past MaxSize. The reply has a tail of its own, so that noise which
	// follows it cannot push it out.
	cut         bool
	reply, rest tail
	seq         int64
}

// Open opens the transcript at path for appending, and creates it if need be.
func Open(path string) (*Writer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	w := &Writer{file: file, size: info.Size()}
	// A crash can leave half a line, which must not swallow the next entry.
	var last [1]byte
	if n, _ := file.ReadAt(last[:], w.size-1); n == 1 && last[0] != '\n' {
		w.append([]byte{'\n'})
	}
	return w, nil
}

// Write records an entry; it is a Sink. A failure is kept for Close to report,
// since a full disk is no reason to stop an agent.
func (w *Writer) Write(e Entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return
	}
	if e.At.IsZero() {
		e.At = time.Now()
	}
	e.ID = Clip(e.ID, maxID)
	for e.Kind.Streams() && len(e.Text) > MaxText {
		piece, n := e, runeStart(e.Text, MaxText)
		piece.Text, e.Text = e.Text[:n], e.Text[n:]
		w.add(piece)
	}
	e.Text = Clip(e.Text, MaxText)
	w.add(e)
}

func (w *Writer) add(e Entry) {
	if w.size < MaxSize {
		w.encode(e)
		return
	}
	if !w.cut {
		w.cut = true
		w.encode(notice("This transcript has reached %d MiB. Only its end is kept from here, and appears when the step is over.", MaxSize>>20))
	}
	w.seq++
	if e.Kind == Text {
		w.reply.push(numbered{e, w.seq})
	} else {
		w.rest.push(numbered{e, w.seq})
	}
}

func (w *Writer) encode(e Entry) {
	line, err := json.Marshal(e)
	if err != nil {
		w.err = err
		return
	}
	w.append(append(line, '\n'))
}

func (w *Writer) append(line []byte) {
	if _, err := w.file.Write(line); err != nil {
		w.err = err
		// Take back a part line, so that entries after a full disk can be read.
		_ = w.file.Truncate(w.size)
		return
	}
	w.size += int64(len(line))
}

// Close writes what was held back, and reports whether any write failed.
// Entries that arrive later are dropped.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return w.err
	}
	if lost := w.reply.lost + w.rest.lost; lost > 0 {
		w.encode(notice("[%d bytes left out]", lost))
	}
	kept := slices.Concat(w.reply.entries, w.rest.entries)
	slices.SortFunc(kept, func(a, b numbered) int { return int(a.seq - b.seq) })
	for _, e := range kept {
		w.encode(e.Entry)
	}
	w.err = errors.Join(w.err, w.file.Close())
	w.file = nil
	return w.err
}

func notice(format string, args ...any) Entry {
	return Entry{At: time.Now(), Kind: Notice, Text: fmt.Sprintf(format, args...)}
}

type numbered struct {
	Entry
	seq int64
}

// tail keeps the newest entries that fit in maxTail.
type tail struct {
	entries []numbered
	size    int
	lost    int64
}

func (t *tail) push(e numbered) {
	t.entries = append(t.entries, e)
	t.size += len(e.Text) + entryCost
	for t.size > maxTail {
		n := len(t.entries[0].Text)
		t.size, t.lost = t.size-n-entryCost, t.lost+int64(n)
		t.entries[0] = numbered{}
		t.entries = t.entries[1:]
	}
}
