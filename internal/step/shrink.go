package step

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/workspace"
)

// Shrink removes, in the background, the installed packages of a loop that waits for a person.
// They are most of what it takes up, and its next step puts them back.
func (l *Local) Shrink(loopID string) {
	for _, name := range workdirNames {
		if checkID(loopID) != nil || !hasInstalls(l.folder(loopID, name)) {
			continue
		}
		w, _ := l.tryAcquire(loopID, name)
		if w == nil {
			continue
		}
		l.inBackground(w, func(ctx context.Context) {
			// The lock can outlast Rest by a moment. Closing cancels the wait for it, so that comes second.
			err := w.lockFolder(ctx)
			l.mu.Lock()
			w.closing = true
			l.mu.Unlock()
			if err != nil {
				return
			}
			w.removeInstalls(name == checkFolder)
			if name == checkFolder {
				_ = workspace.Remove(w.dir + packagesFolder)
			}
			_ = workspace.Remove(w.dir + copiesFolder)
		})
	}
}

func hasInstalls(dir string) bool { return !missing(dir+setupFile) || !missing(dir+copiesFolder) }

// removeInstalls removes all that was installed in the rounds' tree, where nothing is ever saved. In an agent's
// workspace it removes only copies of kept installs, and only unedited ones, since an edit may be work.
func (w *workdir) removeInstalls(all bool) {
	past := map[string]jobRecord{}
	w.readRecord(setupFile, &past)
	for line, was := range past {
		unwanted := was.Made
		if !all {
			copied := filepath.Join(w.dir, was.Copy)
			if !slices.Contains(was.Made, copied) || w.packagesIn(was.Copy) != was.Packages {
				continue
			}
			unwanted = []string{copied}
		}
		// The record goes first, so that half an install is never taken for a whole one.
		delete(past, line)
		if w.writeRecord(setupFile, past) != nil {
			return
		}
		for _, path := range unwanted {
			if name, err := filepath.Rel(w.dir, path); err == nil && filepath.IsLocal(name) {
				_ = w.discardInside(name)
			}
		}
	}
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
