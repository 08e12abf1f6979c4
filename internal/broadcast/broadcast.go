// Package broadcast wakes everyone who waits for a change. A notification carries no
// data: watchers read by cursor, so a slow one misses nothing and holds nobody up.
package broadcast

import "sync"

// Signal is ready to use as its zero value.
type Signal struct {
	mu    sync.Mutex
	count uint64
	next  chan struct{}
}

// Notify wakes everyone who is waiting.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count++
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Listen returns the number of notifications so far, and a channel that the next one
// closes. Call it before reading the state, or a change can slip in between.
func (s *Signal) Listen() (count uint64, next <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.count, s.next
}
