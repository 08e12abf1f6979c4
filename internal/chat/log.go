package chat

import (
	"fmt"
	"log/slog"
	"sync"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/transcript"
)

// The IDs of entries that come from Rondo, and not from the person or the agent.
const (
	// FromRondo marks a notice. One that reports an error is also Failed.
	FromRondo = "rondo"
	// FromLoop marks the prompt of a tick.
	FromLoop = "tick"
	// FromRun marks the prompt of the run that a chat goes on from.
	FromRun = "run"
)

func (cv *conversation) say(tone loop.Tone, line string) { cv.advise(tone, line, nil) }

// advise is say, with what the person can do next.
func (cv *conversation) advise(tone loop.Tone, line string, actions []next.Action) {
	cv.write(transcript.Entry{Kind: transcript.Notice, ID: FromRondo, Text: cv.mask(line), Failed: tone == loop.Bad, Next: actions})
}

func (cv *conversation) report(err error) {
	if err != nil {
		cv.advise(loop.Bad, err.Error(), fault.NextAfter(err))
	}
}

// write adds an entry to the transcript. Its file stays open only for the length
// of a turn, since the end of a transcript that is over its size limit is written on closing.
func (cv *conversation) write(e transcript.Entry) {
	cv.log.write(e)
	if e.ID == FromRondo || cv.scheduler.current().Turn == nil {
		cv.log.flush()
	}
	cv.updated.Notify()
}

func (cv *conversation) tell(format string, args ...any) {
	cv.say(loop.Info, fmt.Sprintf(format, args...))
}

// end is the cursor past the transcript's last entry.
func (cv *conversation) end() (int64, error) {
	page, err := transcript.Last(cv.log.path, 1)
	return page.Next, err
}

// transcriptFile opens a transcript when there is something to write.
type transcriptFile struct {
	path string

	mu     sync.Mutex
	writer *transcript.Writer
}

func (f *transcriptFile) write(e transcript.Entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.writer == nil {
		writer, err := transcript.Open(f.path)
		if err != nil {
			slog.Error("open a transcript", "path", f.path, "error", err)
			return
		}
		f.writer = writer
	}
	f.writer.Write(e)
}

func (f *transcriptFile) flush() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.writer == nil {
		return
	}
	if err := f.writer.Close(); err != nil {
		slog.Error("write a transcript", "path", f.path, "error", err)
	}
	f.writer = nil
}
