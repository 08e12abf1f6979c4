package step

import (
	"slices"
	"time"

	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/proc"
)

// A round that a builder asks for runs beside that agent, and its tests can reach a server that the agent started.

const serverPoll = 250 * time.Millisecond

// mayServe reports whether the agent may have a server listening now.
func (a *turnRun) mayServe() bool {
	sockets, known := a.session.Sockets()
	opened := slices.DeleteFunc(sockets, func(socket string) bool { return slices.Contains(a.ownSockets, socket) })
	return !known || proc.AnyListens(opened)
}

// mayServeDuring looks for as long as a round runs, since a server that was started just before it is not listening yet.
func (a *turnRun) mayServeDuring(round func()) bool {
	over, seen := make(chan struct{}), make(chan struct{})
	go func() {
		defer panics.Catch(func(error) { close(seen) })
		for !a.mayServe() {
			select {
			case <-over:
				return
			case <-time.After(serverPoll):
			}
		}
		close(seen)
	}()
	defer close(over)
	round()
	select {
	case <-seen:
		return true
	default:
		return a.mayServe()
	}
}
