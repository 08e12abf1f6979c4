package step

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/workspace"
)

// A loop has one folder for its builds or runs, one for its rounds, and one for
// each other role, so that none sees what another left behind.
const (
	buildFolder = "work"
	checkFolder = "check"
)

// packagesFolder is added to a workdir's name for the packages that are installed for it alone.
const packagesFolder = ".packages"

// lockFile is added to it for the lock that is held while the workdir is open.
const lockFile = ".lock"

var workdirNames = []string{buildFolder, checkFolder, string(spec.RoleJudge), string(spec.RolePlan), string(spec.RolePrepare)}

func (s Step) workdirName() string {
	switch {
	case s.Turn == nil:
		return checkFolder
	case s.Turn.Role == spec.RoleJudge, s.Turn.Role == spec.RolePlan, s.Turn.Role == spec.RolePrepare:
		return string(s.Turn.Role)
	}
	return buildFolder
}

// workdir is one of a loop's folders, with the state and processes that are kept ready in it.
// It has one holder at a time: a step, or the background work that prepares for one.
type workdir struct {
	loop, dir, temp string
	// leftOut is the folder for what the loop's snapshots cannot hold.
	leftOut string
	// installs is where its packages are copied from.
	installs installStore

	// These are guarded by Local.mu.
	held             chan struct{} // nil while it is free; closed on release
	cancelBackground func()        // cancels the background work, if that is the holder
	closing          bool

	// The rest is used only by the holder. The lock outlasts a server that dies, until
	// the last process started here is gone.
	lock      *os.File
	workspace *workspace.Workspace
	tree      *workspace.Tree
	protected protectedPaths
	// synced is the target that the workspace holds, untouched since.
	synced *workspace.Target
	// prestarted is an agent that was started ahead.
	prestarted *prestarted
	// copies holds the keys of the installs that lie ready in its copiesFolder.
	copies map[string]bool
	// quotes holds the hidden lines of the seal named by quotesOf.
	quotes   *check.Quotes
	quotesOf string
}

func checkID(loopID string) error {
	if !filepath.IsLocal(loopID) || filepath.Base(loopID) != loopID || loopID == "." {
		return fmt.Errorf("%q is not the ID of a loop", loopID)
	}
	return nil
}

// acquire waits until a workdir is free and nothing runs in it, and holds it.
func (l *Local) acquire(ctx context.Context, loopID, name string) (*workdir, error) {
	if err := checkID(loopID); err != nil {
		return nil, err
	}
	for ctx.Err() == nil {
		w, held := l.tryAcquire(loopID, name)
		if w == nil {
			select {
			case <-held:
			case <-ctx.Done():
			}
			continue
		}
		if err := w.lockFolder(ctx); err != nil {
			l.release(w)
			return nil, err
		}
		return w, nil
	}
	return nil, context.Cause(ctx)
}

// tryAcquire returns the workdir if it is free, and otherwise what to wait for.
func (l *Local) tryAcquire(loopID, name string) (*workdir, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	dir := l.folder(loopID, name)
	w := l.workdirs[dir]
	if w == nil {
		w = &workdir{loop: loopID, dir: dir, temp: l.host.Temp(dir), leftOut: l.home.LeftOut(loopID)}
		w.installs = installStore{home: l.home, host: l.host}
		l.workdirs[dir] = w
	}
	if w.held != nil {
		return nil, w.held
	}
	w.held = make(chan struct{})
	return w, nil
}

func (w *workdir) lockFolder(ctx context.Context) (err error) {
	if w.lock != nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(w.dir), 0o700); err != nil {
		return err
	}
	w.lock, err = proc.Hold(ctx, w.dir+lockFile)
	return err
}

func (l *Local) release(w *workdir) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w.closing {
		l.mu.Unlock()
		w.close()
		l.mu.Lock()
		delete(l.workdirs, w.dir)
	}
	close(w.held)
	w.held, w.cancelBackground = nil, nil
}

// inBackground passes a held workdir to work in the background, which closeWorkdirs can cancel.
func (l *Local) inBackground(w *workdir, work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	l.mu.Lock()
	defer l.mu.Unlock()
	w.cancelBackground = cancel
	if w.closing {
		cancel()
	}
	go func() {
		defer l.release(w)
		defer cancel()
		defer panics.Catch(nil) // The next step does what is left undone.
		work(ctx)
	}()
}

func (l *Local) closeWorkdirs(selects func(*workdir) bool) {
	var released []chan struct{}
	l.mu.Lock()
	for _, w := range l.workdirs {
		if !selects(w) {
			continue
		}
		w.closing = true
		switch {
		case w.held == nil:
			w.held, w.cancelBackground = make(chan struct{}), func() {}
			go l.release(w)
		case w.cancelBackground == nil:
			continue // a step has it
		}
		w.cancelBackground()
		released = append(released, w.held)
	}
	l.mu.Unlock()
	for _, done := range released {
		<-done
	}
}

func (w *workdir) close() {
	w.closePrestarted()
	if w.workspace != nil {
		w.workspace.Close()
	}
	if w.tree != nil {
		w.tree.Close()
	}
	if w.lock != nil {
		_ = workspace.Remove(w.temp)
		w.lock.Close()
	}
}
