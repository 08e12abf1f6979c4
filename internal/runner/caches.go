package runner

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/rondo/rondo/internal/home"
)

// cachesLock is the file, beside a project's sets of caches, whose lock every open site of the project shares.
// It is a file because a server and its workers may share a home.
const cachesLock = "in-use.lock"

// cachesID is a link in each set of caches. It leads nowhere, and its text is new whenever the set is.
const cachesID = ".id"

// CachesID tells one of a project's sets of caches from those that had its name before they were removed. It is "" if there is none.
func (h Host) CachesID(project, set string) string {
	id, _ := os.Readlink(filepath.Join(h.home.Caches(project), set, cachesID))
	return id
}

// useCaches keeps a project's caches from being trimmed until the lock is closed, and marks one set as just used.
func useCaches(set string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(filepath.Dir(set), cachesLock))
	err := os.MkdirAll(filepath.Dir(set), 0o700)
	if err == nil {
		err = lock.RLock()
	}
	if err != nil {
		return nil, fmt.Errorf("open the project's caches: %w", err)
	}
	_ = os.Mkdir(set, 0o700)
	_ = os.Symlink(rand.Text(), filepath.Join(set, cachesID))
	_ = os.Chtimes(set, time.Time{}, time.Now())
	return lock, nil
}

// TrimCaches calls remove for sets of caches, the longest unused first, until the rest take up no more than limit bytes.
// It passes over the projects that have an open site, and those whose folder of caches is in busy.
func TrimCaches(ctx context.Context, h home.Home, limit int64, busy map[string]bool, remove func(dir string)) {
	type set struct {
		dir string
		home.Measurement
	}
	var sets []set
	var total int64
	names, _ := fs.Glob(os.DirFS(h.AllCaches()), "*/*")
	for _, name := range names {
		if dir := filepath.Join(h.AllCaches(), name); filepath.Base(dir) != cachesLock {
			s := set{dir, home.Measure(dir)}
			sets = append(sets, s)
			total += s.Bytes
		}
	}
	slices.SortFunc(sets, func(a, b set) int { return a.Changed.Compare(b.Changed) })
	for _, s := range sets {
		if total <= limit || ctx.Err() != nil {
			return
		}
		project := filepath.Dir(s.dir)
		lock := flock.New(filepath.Join(project, cachesLock))
		if free, _ := lock.TryLock(); free && !busy[project] {
			remove(s.dir)
			total -= s.Bytes
		}
		_ = lock.Close()
	}
}
