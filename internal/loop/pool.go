package loop

import (
	"cmp"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// The pools with a meaning of their own.
const (
	// DefaultPool takes the loops that name none, once a server has Temporal.
	DefaultPool = "default"
	// LocalPool is the server's own machine.
	LocalPool = "local"
)

// Remote reports whether a pool's steps run on workers.
func Remote(pool string) bool { return pool != "" && pool != LocalPool }

// maxLosses bounds the attempts at a step that keeps taking its worker down.
const maxLosses = 10

// mayRepeat counts a lost worker, and reports whether its step is to run again.
func (m *transition) mayRepeat(losses *int) bool {
	*losses++
	if *losses >= maxLosses {
		return false
	}
	m.say(Warn, "The step's worker was lost; the step runs again")
	return true
}

const noWorker = "No worker is free to take the step."

func startWorker(pool string) next.Action {
	return next.StartWorker.To("Start one").With("pool", cmp.Or(pool, DefaultPool))
}

const maxLabel = 64

// ValidateLabel checks the name of a pool, worker, token or added project. Such
// names stand in paths and queues as they are.
func ValidateLabel(field, name string) error {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	if name == "" || len(name) > maxLabel || strings.Trim(name, letters+"-_.@") != "" || !strings.Contains(letters, name[:1]) {
		return fault.Invalid(field, "%q must be up to %d letters, digits and marks of -_.@, and start with a letter or digit",
			text.Clip(name, 2*maxLabel), maxLabel)
	}
	return nil
}
