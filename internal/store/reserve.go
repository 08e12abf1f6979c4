package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	reserveSize = 4 << 20
	// reservePiece is how much of the reserve is given up at a time. It is small,
	// since whatever filled the disk may take what a write leaves over.
	reservePiece = 128 << 10
	// minFree is the free space below which the disk counts as full.
	minFree = 2 * reserveSize
)

// reserve is a file that holds space for the store. With it a full disk can still
// record that a loop has halted, was stopped or was removed.
type reserve struct {
	path string
	mu   sync.Mutex
}

// spendOn runs a write, and gives up one piece after another while it fails for want of space.
func (r *reserve) spendOn(write func() error) error {
	for {
		err := write()
		if err == nil {
			r.refill()
		}
		if !mayBeFull(err) || !r.givePiece() {
			return err
		}
	}
}

// mayBeFull also holds for errors of I/O, as which SQLite reports a quota, and an index that cannot grow.
func mayBeFull(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return false
	}
	code := failure.Code() & 0xff
	return code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR || code == codes.SQLITE_CANTOPEN
}

func (r *reserve) givePiece() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	size := r.size()
	return size > 0 && os.Truncate(r.path, max(0, size-reservePiece)) == nil
}

// refill takes the space back once there is enough. If that fails, the next write tries again.
func (r *reserve) refill() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.size() < reserveSize && hasFree(filepath.Dir(r.path), minFree+reserveSize) {
		_ = os.WriteFile(r.path, make([]byte, reserveSize), 0o600)
	}
}

func (r *reserve) size() int64 {
	info, err := os.Stat(r.path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// hasFree also holds for a file system that does not say how large it is.
func hasFree(dir string, bytes uint64) bool {
	var disk syscall.Statfs_t
	return syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 || disk.Bavail*uint64(disk.Bsize) >= bytes
}

// CheckSpace fails if the disk that holds the store is full.
func (s *Store) CheckSpace() error {
	if dir := filepath.Dir(s.reserve.path); !hasFree(dir, minFree) {
		return fmt.Errorf("the disk that holds %s is full; free some space on it", dir)
	}
	return nil
}
