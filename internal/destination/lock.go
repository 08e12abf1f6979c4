package destination

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rondo/rondo/internal/proc"
)

// A create command outlives a server that is killed. If the next server removed
// the destination meanwhile, the command would finish making it afterwards, and
// it would stay for good. So each create holds a locked file, which a remove waits for.

// lockScript keeps the lock for exactly as long as the command runs. It does
// not hand it down, since a server that the command starts would never let go.
const lockScript = `echo $$ >&3; "$@" 3>&-; exit`

func (ps Providers) lockPath(name string) string { return filepath.Join(ps.lockDir, name+".lock") }

// create makes a destination while holding its lock.
func (ps Providers) create(ctx context.Context, p provider, name string) (Destination, error) {
	if err := os.MkdirAll(ps.lockDir, 0o700); err != nil {
		return Destination{}, err
	}
	lock, err := proc.Hold(ctx, ps.lockPath(name))
	if err != nil {
		return Destination{}, err
	}
	defer os.Remove(lock.Name())
	defer lock.Close()
	return p.create(ctx, name, lock)
}

// waitForCreate returns once no create runs for a name. It ends one that overruns its limit.
func (ps Providers) waitForCreate(ctx context.Context, name string, limit time.Duration) error {
	path := ps.lockPath(name)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for range 2 {
		patience, cancel := context.WithTimeout(ctx, limit)
		lock, err := proc.Hold(patience, path)
		cancel()
		if err == nil {
			_ = os.Remove(path)
			return lock.Close()
		} else if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return err
		}
		// The lock is still held, so this is still the holder's id.
		text, _ := os.ReadFile(path)
		if group, _ := strconv.Atoi(strings.TrimSpace(string(text))); group > 1 {
			_ = syscall.Kill(-group, syscall.SIGKILL)
		}
	}
	return errors.New("the command that creates it does not end")
}
