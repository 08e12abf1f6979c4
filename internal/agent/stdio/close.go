package stdio

import (
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/proc"
)

// closeGrace is how long a program has to exit once its input is closed. SIGTERM
// follows, and SIGKILL after proc.DefaultGrace.
const closeGrace = 3 * time.Second

// WithGrace returns the options with another time between SIGTERM and SIGKILL, for a
// program that would use all of it for nothing.
func WithGrace(o agent.Options, grace time.Duration) agent.Options {
	launch := o.Launch
	o.Launch = func(c proc.Command) (*proc.Process, error) {
		c.Grace = grace
		return launch(c)
	}
	return o
}

// SkipGraceAfterTurn lets Close kill an ephemeral agent whose turn ended by itself, because
// the next step is waiting. It is only for an agent that can lose no login by that.
func (c *Child) SkipGraceAfterTurn() { c.skipGrace.Store(c.ephemeral) }

// Close closes the program's input, and kills it if it does not then exit.
func (c *Child) Close() {
	c.closed.Store(true)
	defer c.lockRenewals()()
	c.process.Stdin.Close()
	if !c.skipGrace.Load() || !c.Current().finished() || c.CutShort() {
		select {
		case <-c.gone:
		case <-time.After(closeGrace):
		}
	}
	c.terminate()
}

// Kill ends the program with all that it started, and waits until it is gone.
func (c *Child) Kill() {
	defer c.lockRenewals()()
	c.terminate()
}

func (c *Child) terminate() {
	c.process.Stop()
	<-c.gone
}

func (c *Child) lockRenewals() (unlock func()) {
	if c.renewalLock == nil || c.Ended() {
		return func() {}
	}
	return c.renewalLock()
}

// CutShort reports whether the latest turn was interrupted, or has not ended yet.
func (c *Child) CutShort() bool { return c.cutShort.Load() }
