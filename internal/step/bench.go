package step

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/workspace"
)

// A loop has one folder for its builds or runs, one for its rounds, and one for
// each other role, so that none sees what another left behind.
const (
	builder = "work"
	checker = "check"
)

var benchNames = []string{builder, checker, string(loop.RoleJudge), string(loop.RolePlan), string(loop.RolePrepare)}

func (s Step) benchName() string {
	switch {
	case s.Turn == nil:
		return checker
	case s.Turn.Role == loop.RoleJudge, s.Turn.Role == loop.RolePlan, s.Turn.Role == loop.RolePrepare:
		return string(s.Turn.Role)
	}
	return builder
}

// bench is one of a loop's folders, with all that is kept warm for it. One
// holder has it at a time: a step, or the work done ahead of one.
type bench struct {
	loop, dir, temp string

	// These belong to Local.mu.
	held    chan struct{} // nil while it is free; closed on release
	ahead   func()        // cancels the work done ahead, if that is the holder
	resting bool

	// The rest belongs to the holder. The lock outlasts a server that dies, until
	// the last process started here is gone.
	lock  *os.File
	work  *workspace.Workspace
	tree  *workspace.Tree
	reach reach
	// synced is the target that the workspace holds, untouched since.
	synced *workspace.Target
	// standby is an agent that was started ahead.
	standby *standby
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

// take waits until a bench is free and nothing runs in it, and holds it.
func (l *Local) take(ctx context.Context, loopID, name string) (*bench, error) {
	if err := checkID(loopID); err != nil {
		return nil, err
	}
	for ctx.Err() == nil {
		b, held := l.claim(loopID, name)
		if b == nil {
			select {
			case <-held:
			case <-ctx.Done():
			}
			continue
		}
		if err := b.hold(ctx); err != nil {
			l.release(b)
			return nil, err
		}
		return b, nil
	}
	return nil, context.Cause(ctx)
}

// claim returns the bench if it is free, and otherwise what to wait for.
func (l *Local) claim(loopID, name string) (*bench, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	dir := l.folder(loopID, name)
	b := l.benches[dir]
	if b == nil {
		b = &bench{loop: loopID, dir: dir, temp: l.host.Temp(dir)}
		l.benches[dir] = b
	}
	if b.held != nil {
		return nil, b.held
	}
	b.held = make(chan struct{})
	return b, nil
}

func (b *bench) hold(ctx context.Context) (err error) {
	if b.lock != nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(b.dir), 0o700); err != nil {
		return err
	}
	b.lock, err = proc.Hold(ctx, b.dir+".lock")
	return err
}

func (l *Local) release(b *bench) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if b.resting {
		l.mu.Unlock()
		b.close()
		l.mu.Lock()
		delete(l.benches, b.dir)
	}
	close(b.held)
	b.held, b.ahead = nil, nil
}

// handOver passes a held bench to work in the background, which rest can cancel.
func (l *Local) handOver(b *bench, work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	l.mu.Lock()
	defer l.mu.Unlock()
	if b.ahead = cancel; b.resting {
		cancel()
	}
	go func() {
		defer l.release(b)
		defer cancel()
		work(ctx)
	}()
}

func (l *Local) rest(selects func(*bench) bool) {
	var closing []chan struct{}
	l.mu.Lock()
	for _, b := range l.benches {
		if !selects(b) {
			continue
		}
		b.resting = true
		switch {
		case b.held == nil:
			b.held, b.ahead = make(chan struct{}), func() {}
			go l.release(b)
		case b.ahead == nil:
			continue // a step has it
		}
		b.ahead()
		closing = append(closing, b.held)
	}
	l.mu.Unlock()
	for _, released := range closing {
		<-released
	}
}

func (b *bench) close() {
	b.dismiss()
	if b.work != nil {
		b.work.Close()
	}
	if b.tree != nil {
		b.tree.Close()
	}
	if b.lock != nil {
		_ = workspace.Remove(b.temp)
		b.lock.Close()
	}
}
