package engine

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/bell"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

// Live is what the step in hand is doing. It is never stored.
type Live struct {
	Activity string `json:"activity,omitempty"`
	// Usage is not yet part of the loop's own.
	Usage loop.Usage `json:"usage,omitzero"`
}

const maxActivity = 200

func (en *entry) observe(e transcript.Entry) {
	var live Live
	if old := en.live.Load(); old != nil {
		live = *old
	}
	switch e.Kind {
	case transcript.Spent:
		live.Usage = e.Usage
	case transcript.Tool:
		live.Activity = strings.Clone(loop.Title(loop.Clip(e.Text, 2*maxActivity), maxActivity))
	case transcript.Thought:
		live.Activity = "Thinking"
	case transcript.Text:
		live.Activity = "Writing"
	}
	en.live.Store(&live)
	en.stirred.Ring()
}

// maxPoll keeps a long poll shorter than the patience of a proxy.
const maxPoll = 25 * time.Second

// Watch asks what has happened to a loop.
type Watch struct {
	Ref
	// After is the number of the last line that the caller has.
	After int64 `json:"after,omitempty"`
	// Mark, from the last Progress, makes the call wait for a change.
	Mark uint64 `json:"mark,omitempty"`
	// Live counts the activity of the step in hand as a change too.
	Live bool `json:"live,omitempty"`
}

// Progress is a loop as it is now, with the lines that lead there.
type Progress struct {
	View  loop.View   `json:"loop"`
	Lines []loop.Line `json:"lines"`
	Live  Live        `json:"live,omitzero"`
	Mark  uint64      `json:"mark"`
}

const maxLines = 1000

// Watch returns a loop's progress, once there is any.
func (e *Engine) Watch(ctx context.Context, w Watch) (Progress, error) {
	en, err := e.find(w.Ref)
	if err != nil {
		return Progress{}, err
	}
	b := &en.changed
	if w.Live {
		b = &en.stirred
	}
	// Marks start at 1, so that a caller without one never waits.
	if rings, next := b.Listen(); rings+1 == w.Mark {
		await(ctx, next)
	}
	rings, _ := b.Listen()
	// The view is read first: the lines that led to it are then all in the store.
	p := Progress{View: en.loop().View(), Mark: rings + 1}
	if live := en.live.Load(); live != nil && p.View.Step != nil {
		p.Live = *live
	}
	if p.Lines, err = e.Store.Events(ctx, p.View.ID, w.After, maxLines); len(p.Lines) == maxLines {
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
func (e *Engine) Log(ctx context.Context, q LogQuery) (Log, error) {
	en, err := e.find(q.Ref)
	if err != nil {
		return Log{}, err
	}
	if strings.ContainsAny(q.Step, "/.") {
		return Log{}, loop.Invalid("step", "%q is not the id of a step", q.Step)
	}
	_, stirred := en.stirred.Listen()
	log, err := e.readLog(ctx, en.loop(), q)
	if err == nil && q.Wait && log.End && log.Busy {
		await(ctx, stirred)
		return e.readLog(ctx, en.loop(), q)
	}
	return log, err
}

func (e *Engine) readLog(ctx context.Context, l loop.Loop, q LogQuery) (log Log, err error) {
	log = Log{Step: q.Step, Busy: l.Busy()}
	switch path := e.logPath(l.ID, q.Step); {
	case q.Backward && q.Cursor == 0:
		log.Page, err = transcript.Last(path, pageSize)
	case q.Backward:
		log.Page, err = transcript.Before(path, q.Cursor, pageSize)
	default:
		log.Page, err = transcript.Read(path, q.Cursor, pageSize)
	}
	log.End = len(log.Entries) == 0
	if inHand := l.Work != nil && l.Work.ID == q.Step; err != nil || !log.End || inHand || !q.Onward {
		return log, err
	}
	next, err := e.Store.StepAfter(ctx, l.ID, q.Step)
	if next != "" {
		log, err = e.readLog(ctx, l, LogQuery{Step: next})
		log.End = false
	}
	return log, err
}

// ring wakes all who watch a loop that has changed.
func (e *Engine) ring(en *entry) {
	en.changed.Ring()
	en.stirred.Ring()
	e.Changed.Ring()
}

// Stirred returns the bell that rings with each line of a loop's transcripts,
// or nil if no loop has that id.
func (e *Engine) Stirred(loopID string) *bell.Bell {
	if en := e.entry(loopID); en != nil {
		return &en.stirred
	}
	return nil
}

// Await returns a mark for how often some bells have rung. Given the present
// mark, it first waits for a ring, though no longer than a long poll may last.
func (e *Engine) Await(ctx context.Context, mark string, bells []*bell.Bell) string {
	ctx, rung := context.WithCancel(ctx)
	defer rung()
	// The process id keeps the mark of an earlier server from matching.
	now := fmt.Sprint(os.Getpid())
	for _, b := range bells {
		rings, next := b.Listen()
		now += fmt.Sprint(".", rings)
		go func() {
			await(ctx, next)
			rung()
		}()
	}
	if now != mark {
		return now
	}
	await(ctx, e.ctx.Done())
	return e.Await(ctx, "", bells)
}
