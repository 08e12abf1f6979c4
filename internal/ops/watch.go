package ops

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/broadcast"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

// maxPoll keeps a long poll shorter than the patience of a proxy.
const maxPoll = 25 * time.Second

// Watch asks what has happened to a loop.
type Watch struct {
	Ref
	// After is the number of the last line that the caller has.
	After int64 `json:"after,omitempty"`
	// Mark, from the last Progress, makes the call wait for a change.
	Mark uint64 `json:"mark,omitempty"`
	// Live counts the activity of the running step as a change too.
	Live bool `json:"live,omitempty"`
}

// Progress is a loop as it is now, with the lines that lead there.
type Progress struct {
	View  loop.View   `json:"loop"`
	Lines []loop.Line `json:"lines"`
	Live  engine.Live `json:"live,omitzero"`
	Mark  uint64      `json:"mark"`
}

const maxLines = 1000

// Watch returns a loop's progress, once there is any.
func (o *Ops) Watch(ctx context.Context, w Watch) (Progress, error) {
	h, err := o.find(w.Ref)
	if err != nil {
		return Progress{}, err
	}
	b := h.Changed()
	if w.Live {
		b = h.Activity()
	}
	// Marks start at 1, so that a caller without one never waits.
	if count, next := b.Listen(); count+1 == w.Mark {
		await(ctx, next)
	}
	count, _ := b.Listen()
	// The view is read first: the lines that led to it are then all in the store.
	p := Progress{View: o.view(h.Loop()), Mark: count + 1}
	p.Live = o.engine.LiveOf(h)
	p.Lines, err = o.machine.Store.Events(ctx, p.View.ID, w.After, maxLines)
	if len(p.Lines) == maxLines {
		p.Mark = 0
	}
	return p, err
}

func await(ctx context.Context, rung <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-rung:
	case <-time.After(maxPoll):
	}
}

// LogQuery asks for a stretch of a loop's transcripts.
type LogQuery struct {
	Ref
	// Step is a step's id; empty means the loop's first.
	Step   string `json:"step,omitempty"`
	Cursor int64  `json:"cursor,omitempty"`
	// Backward reads what lies ahead of Cursor, or with no Cursor the end.
	Backward bool `json:"backward,omitempty"`
	// Onward moves to the next step at the end of one.
	Onward bool `json:"onward,omitempty"`
	// Wait waits while there is nothing new and the loop is busy.
	Wait bool `json:"wait,omitempty"`
}

// Log is a stretch of one step's transcript.
type Log struct {
	Step string `json:"step"`
	transcript.Page
	// End is set when there was nothing more to read, and Busy if more may come.
	End  bool `json:"end,omitempty"`
	Busy bool `json:"busy,omitempty"`
}

const pageSize = 256 << 10

// Log reads a loop's transcripts by cursor.
func (o *Ops) Log(ctx context.Context, q LogQuery) (Log, error) {
	h, err := o.find(q.Ref)
	if err != nil {
		return Log{}, err
	}
	if strings.ContainsAny(q.Step, "/.") {
		return Log{}, fault.Invalid("step", "%q is not the id of a step", q.Step)
	}
	_, activity := h.Activity().Listen()
	log, err := o.readLog(ctx, h.Loop(), q)
	if err == nil && q.Wait && log.End && log.Busy {
		await(ctx, activity)
		return o.readLog(ctx, h.Loop(), q)
	}
	return log, err
}

func (o *Ops) readLog(ctx context.Context, l loop.Loop, q LogQuery) (log Log, err error) {
	log = Log{Step: q.Step, Busy: l.Busy()}
	switch path := o.machine.LogPath(l.ID, q.Step); {
	case q.Backward && q.Cursor == 0:
		log.Page, err = transcript.Last(path, pageSize)
	case q.Backward:
		log.Page, err = transcript.Before(path, q.Cursor, pageSize)
	default:
		log.Page, err = transcript.Read(path, q.Cursor, pageSize)
	}
	log.End = len(log.Entries) == 0
	if running := l.ActiveStep != nil && l.ActiveStep.ID == q.Step; err != nil || !log.End || running || !q.Onward {
		return log, err
	}
	next, err := o.machine.Store.StepAfter(ctx, l.ID, q.Step)
	if next != "" {
		log, err = o.readLog(ctx, l, LogQuery{Step: next})
		log.End = false
	}
	return log, err
}

// Changed returns the signal that fires when any loop changes.
func (o *Ops) Changed() *broadcast.Signal { return o.engine.Changed() }

// Activity returns the signal that fires with each line of a loop's transcripts,
// or nil if no loop has that id.
func (o *Ops) Activity(loopID string) *broadcast.Signal {
	if h := o.engine.Handle(loopID); h != nil {
		return h.Activity()
	}
	return nil
}

// Await returns a mark for how often some signals have fired. Given the present
// mark, it first waits for a ring, though no longer than a long poll may last.
func (o *Ops) Await(ctx context.Context, mark string, signals []*broadcast.Signal) string {
	ctx, rung := context.WithCancel(ctx)
	defer rung()
	// The process id keeps the mark of an earlier server from matching.
	now := fmt.Sprint(os.Getpid())
	for _, b := range signals {
		count, next := b.Listen()
		now += fmt.Sprint(".", count)
		go func() {
			await(ctx, next)
			rung()
		}()
	}
	if now != mark {
		return now
	}
	await(ctx, o.ctx.Done())
	return o.Await(ctx, "", signals)
}
