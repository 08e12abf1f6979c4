package step

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/workspace"
)

// compiledFolder is added to a workdir's name for what was compiled from its files. Compilers
// find that again by the files' content and their path, so it serves a clean round, but no other loop.
const compiledFolder = ".compiled"

// keptCompiled is how many loops at rest keep their compiled code, for a send-back or the next run.
const keptCompiled = 3

// trimCompiled removes the compiled code of the loops that have been at rest the longest.
// It goes by the workdirs' locks, since a worker may share the home.
func (l *Local) trimCompiled() {
	defer panics.Catch(nil)
	l.trimming.Lock()
	defer l.trimming.Unlock()
	workdirs, used := map[string][]string{}, map[string]time.Time{}
	caches, _ := fs.Glob(os.DirFS(l.home.Trees()), "*/*"+compiledFolder+"/*/*")
	for _, cache := range caches {
		dir, _, _ := strings.Cut(cache, compiledFolder+"/")
		loopID := filepath.Dir(dir)
		dir = filepath.Join(l.home.Trees(), dir)
		workdirs[loopID] = append(workdirs[loopID], dir)
		if info, err := os.Stat(dir + compiledFolder); err == nil && info.ModTime().After(used[loopID]) {
			used[loopID] = info.ModTime()
		}
	}
	if len(workdirs) <= keptCompiled {
		return
	}
	resting := 0
	for _, loopID := range slices.SortedFunc(maps.Keys(workdirs), func(a, b string) int { return used[b].Compare(used[a]) }) {
		unlock, atRest := lockAll(filepath.Join(l.home.Trees(), loopID))
		if atRest {
			resting++
		}
		if atRest && resting > keptCompiled {
			for _, dir := range workdirs[loopID] {
				_ = workspace.Remove(dir + compiledFolder)
			}
		}
		unlock()
	}
}

// lockAll takes the locks of all of a loop's workdirs, and reports whether none was in use.
func lockAll(loopDir string) (unlock func(), ok bool) {
	var held []*flock.Flock
	unlock = func() {
		for _, lock := range held {
			_ = lock.Close()
		}
	}
	names, _ := fs.Glob(os.DirFS(loopDir), "*"+lockFile)
	for _, name := range names {
		lock := flock.New(filepath.Join(loopDir, name), flock.SetFlag(os.O_RDWR))
		if locked, _ := lock.TryLock(); !locked {
			return unlock, false
		}
		held = append(held, lock)
	}
	return unlock, true
}

// compiledFor returns the workdir's folder for what a step compiles, and marks it as used.
func (w *workdir) compiledFor(s Step) string {
	_ = os.Chtimes(w.dir+compiledFolder, time.Time{}, time.Now())
	return filepath.Join(w.dir+compiledFolder, s.caches())
}
