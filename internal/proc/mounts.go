package proc

import (
	"errors"
	"os"
	"sync"

	"github.com/rondo/rondo/internal/sandbox"
)

// refusal is a supervisor's answer that it did not start the command, so that it is safe to try again.
type refusal string

func (r refusal) Error() string { return string(r) }

// startWithMounts starts a command with its private folders, or else without. That
// only takes access away, since the ruleset is made for the folders as they really are.
func startWithMounts(req request) (*link, int, error) {
	if req.Namespace != nil && TryMounts() == nil {
		l, pid, err := startSupervised(req)
		if _, refused := errors.AsType[refusal](err); !refused {
			return l, pid, err
		}
	}
	req.Namespace = nil
	return startSupervised(req)
}

// TryMounts says why this system gives commands no private folders, or returns nil. Only trying
// tells: a kernel setting, a container or AppArmor can each forbid it.
var TryMounts = sync.OnceValue(func() error {
	policy := sandbox.Policy{Private: []sandbox.PrivateFolder{{Path: "/tmp"}}}
	req, err := Command{Args: []string{"/bin/sh", "-c", ":"}, Dir: "/", Policy: &policy}.request()
	if err != nil {
		return err
	}
	defer req.ruleset.Close()
	if req.Namespace == nil {
		return errors.ErrUnsupported
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	req.stdio = [3]*os.File{null, null, null}
	l, _, err := startSupervised(req)
	if err == nil {
		l.conn.Close()
	}
	return err
})
