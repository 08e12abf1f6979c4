// Package bell wakes those who wait for a change. A ring carries no data:
// watchers read by cursor, so a slow one misses nothing and holds nobody up.
package bell

import "sync"

// Bell is ready to use as its zero value.
type Bell struct {
	mu    sync.Mutex
	rings uint64
	rung  chan struct{}
}

// Ring wakes everyone who is waiting.
func (b *Bell) Ring() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rings++
	if b.rung != nil {
		close(b.rung)
		b.rung = nil
	}
}

// Listen returns the number of rings so far, and a channel that the next one
// closes. Call it before reading the state, or a change can slip in between.
func (b *Bell) Listen() (rings uint64, next <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung == nil {
		b.rung = make(chan struct{})
	}
	return b.rings, b.rung
}
