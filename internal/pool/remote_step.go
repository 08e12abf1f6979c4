package pool

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

// record is what a server must know of a step to rejoin it.
type record struct {
	Code string `json:"code"`
	// Holder is the digest of the token that claimed the step.
	Holder string    `json:"holder,omitempty"`
	Worker identity  `json:"worker,omitzero"`
	Since  time.Time `json:"since,omitzero"`
	// Result holds the latest snapshot, and has an End once the step is over.
	Result loop.Result `json:"result"`
}

// remoteStep is a remote step while its Run lasts.
type remoteStep struct {
	step.Step
	sink    transcript.Sink
	path    string
	payload atomic.Pointer[payload]

	stopOnce sync.Once
	stopped  chan struct{}
	// changed tells Run that the record has changed.
	changed chan struct{}
	// waiting belongs to Run, and is what it last told Placed.
	waiting bool

	// mu guards the rest. Whatever a worker sends is taken in under it, so
	// nothing changes once the step is over.
	mu           sync.Mutex
	record       record
	lastContact  time.Time
	batch        int
	unregistered bool
}

func (f *remoteStep) stop() { f.stopOnce.Do(func() { close(f.stopped) }) }

func (f *remoteStep) stopping() bool {
	select {
	case <-f.stopped:
		return true
	default:
		return false
	}
}

// open needs the lock.
func (f *remoteStep) open(ctx context.Context) error {
	f.lastContact = time.Now()
	if !f.Rejoin {
		if err := checkPortable(context.WithoutCancel(ctx), f.Step); err != nil {
			return err
		}
		return f.save(record{Code: rand.Text()})
	}
	f.waiting = true // An earlier server may have said so.
	content, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		f.record.Result = loop.Result{End: loop.EndInterrupted, Error: "the server stopped before the step was sent"}
		return nil
	}
	if err == nil {
		err = json.Unmarshal(content, &f.record)
	}
	return err
}

// save stores a record, and only then makes it the current one. It needs the lock.
func (f *remoteStep) save(r record) error {
	content, err := json.Marshal(r)
	if err == nil {
		err = home.Save(f.path, content)
	}
	if err != nil {
		return fmt.Errorf("record the step: %w", err)
	}
	f.record = r
	select {
	case f.changed <- struct{}{}:
	default:
	}
	return nil
}

// reissue gives a step that nobody has claimed a new ticket, and reports whether it did.
func (f *remoteStep) reissue() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.record.Holder == "" && f.save(record{Code: rand.Text()}) == nil
}

func (f *remoteStep) snapshot() (r record, silence time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.record, time.Since(f.lastContact)
}

func (f *remoteStep) outcome() (_ loop.Result, over bool) {
	r, _ := f.snapshot()
	return r.Result, r.Result.End != ""
}

// end gives up on the worker, unless its result has just come. What counts of
// the step is its last snapshot, and what its transcript showed it to spend.
func (f *remoteStep) end(end loop.End, why string) loop.Result {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := &f.record.Result; r.End == "" {
		r.End = end
		r.Error = why
		r.Host = f.record.Worker.Name
		if f.stopping() {
			r.End, r.Error = loop.EndStopped, "stopped"
		}
		if err := f.save(f.record); err != nil {
			slog.Warn("end a step", "step", f.ID, "error", err)
		}
	}
	return f.record.Result
}

func (f *remoteStep) notice(format string, args ...any) {
	f.sink(transcript.Entry{At: time.Now(), Kind: transcript.Notice, Text: fmt.Sprintf(format, args...)})
}
