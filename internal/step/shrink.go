package step

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/workspace"
)

// Shrink removes, in the background, a loop's copies of kept installs. They are most of what it takes up while it
// waits for a person, and its next step copies them again. A copy that was edited stays, since that may be work.
func (l *Local) Shrink(loopID string) {
	for _, name := range workdirNames {
		if checkID(loopID) != nil || missing(l.folder(loopID, name)+copiesFolder) {
			continue
		}
		w, _ := l.tryAcquire(loopID, name)
		if w == nil {
			continue
		}
		l.mu.Lock()
		w.closing = true
		l.mu.Unlock()
		l.inBackground(w, func(ctx context.Context) {
			if w.lockFolder(ctx) == nil {
				w.removeCopies()
			}
		})
	}
}

func (w *workdir) removeCopies() {
	past := map[string]jobRecord{}
	w.readRecord(setupFile, &past)
	for line, was := range past {
		made := slices.Contains(was.Made, filepath.Join(w.dir, was.Copy))
		if was.Copy == "" || !made || w.packagesIn(was.Copy) != was.Packages {
			continue
		}
		// The record goes first, so that half a copy is never taken for a whole one.
		delete(past, line)
		if w.writeRecord(setupFile, past) == nil {
			_ = w.removeInside(was.Copy)
		}
	}
	_ = workspace.Remove(w.dir + copiesFolder)
}

// packagesIn fingerprints the packages in a folder of the workdir. It passes over
// names that start with a dot, where test runners and bundlers keep their caches.
func (w *workdir) packagesIn(name string) string {
	dir := filepath.Join(w.dir, name)
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return ""
	}
	var packages []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			packages = append(packages, filepath.Join(dir, entry.Name()))
		}
	}
	return fingerprint(packages...)
}
