package pool

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/transcript"
)

const (
	// logPause gathers entries into one request.
	logPause = 100 * time.Millisecond
	// maxBacklog bounds what is held while the server is slow or away.
	maxBacklog = 4 << 20
	entryCost  = 100
)

// outbox sends a step's transcript to the server, and never makes the step wait.
type outbox struct {
	more, closing, closed chan struct{}

	mu            sync.Mutex
	entries       []transcript.Entry
	size, dropped int
}

// openLog starts the calls that carry the transcript. They go on when there is
// none, since they also tell the server that the worker is there.
func (a *attempt) openLog(ctx context.Context) *outbox {
	o := &outbox{more: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{})}
	go func() {
		defer close(o.closed)
		for number, last := 1, false; !last && ctx.Err() == nil; number++ {
			last = o.await(heartbeatInterval, o.more) || o.await(logPause, nil)
			entries := o.empty()
			if last && len(entries) == 0 {
				return
			}
			var answer logReply
			if err := a.holder.call(ctx, "log", batch{number, entries}, nil, decodeInto(&answer)); errors.Is(err, errNotHolder) {
				a.abandon(errNotHolder)
			} else if answer.Stop {
				a.local.Cancel(a.ticket.Step)
			}
		}
	}()
	return o
}

func (o *outbox) await(limit time.Duration, wake <-chan struct{}) (closing bool) {
	select {
	case <-o.closing:
		return true
	case <-wake:
	case <-time.After(limit):
	}
	return false
}

func cost(e transcript.Entry) int { return len(e.Text) + len(e.ID) + entryCost }

func (o *outbox) write(e transcript.Entry) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !e.Kind.Streams() || len(e.Text) > maxBacklog/2 {
		e.Text = transcript.Clip(e.Text, transcript.MaxText)
	}
	o.entries, o.size = append(o.entries, e), o.size+cost(e)
	// The oldest entries are dropped, since the end says most about how a step went.
	for ; o.size > maxBacklog; o.dropped++ {
		o.size -= cost(o.entries[0])
		o.entries = o.entries[1:]
	}
	select {
	case o.more <- struct{}{}:
	default:
	}
}

func (o *outbox) empty() (entries []transcript.Entry) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dropped > 0 {
		text := fmt.Sprintf("%d entries are left out here: they came faster than the server took them", o.dropped)
		entries = []transcript.Entry{{At: o.entries[0].At, Kind: transcript.Notice, Text: text}}
	}
	entries = append(entries, o.entries...)
	o.entries = nil
	o.size = 0
	o.dropped = 0
	return entries
}

// close returns once all is sent, or the step is no longer the worker's.
func (o *outbox) close() {
	close(o.closing)
	<-o.closed
}
