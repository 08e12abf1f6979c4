package chat

import (
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

func (r *room) logPath() string { return filepath.Join(r.engine.Home.Logs(r.id), "chat.jsonl") }

// The IDs of entries that come from Rondo, and not from the person or the agent.
const (
	// FromRondo marks a notice. One that reports an error is also Failed.
	FromRondo = "rondo"
	// FromLoop marks the prompt of a tick.
	FromLoop = "tick"
	// FromRun marks the prompt of the run that a chat goes on from.
	FromRun = "run"
)

func (r *room) say(tone loop.Tone, text string) {
	r.write(transcript.Entry{Kind: transcript.Notice, ID: FromRondo, Text: text, Failed: tone == loop.Bad})
}

func (r *room) report(err error) {
	if err != nil {
		r.say(loop.Bad, err.Error())
	}
}

// write adds an entry to the transcript. Its file stays open only for the length
// of a turn, since a full one shows its end on closing.
func (r *room) write(e transcript.Entry) {
	defer r.stirred.Notify()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.log == nil {
		var err error
		if r.log, err = transcript.Open(r.logPath()); err != nil {
			slog.Error("open a transcript", "chat", r.id, "error", err)
			return
		}
	}
	if r.log.Write(e); e.ID == FromRondo || r.pacer.talk().Turn == nil {
		r.flushLocked()
	}
}

func (r *room) flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flushLocked()
}

func (r *room) flushLocked() {
	if r.log == nil {
		return
	}
	if err := r.log.Close(); err != nil {
		slog.Error("write a transcript", "chat", r.id, "error", err)
	}
	r.log = nil
}

func (r *room) tell(format string, args ...any) { r.say(loop.Info, fmt.Sprintf(format, args...)) }

// end is the cursor past the transcript's last entry.
func (r *room) end() (int64, error) {
	page, err := transcript.Last(r.logPath(), 1)
	return page.Next, err
}
