package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/store"
)

// branchMover keeps a loop's branch and its backup at the latest snapshot. No step
// reads them, so while the loop runs it works in the background, and skips a
// snapshot that a newer one has overtaken.
type branchMover struct {
	due     atomic.Pointer[loop.Loop]
	waiting atomic.Bool

	mu      sync.Mutex
	project project.Project
	failure string
}

func (b *branchMover) want(l loop.Loop) {
	if l.Commit != "" {
		b.due.Store(&l)
	}
}

// branchLag keeps a move's git processes from competing with the round that
// starts at the same moment.
const branchLag = 500 * time.Millisecond

// lagOf grows with a list's commits, as the cost of backing them up does, so that a long list spends no more on that for each task.
func lagOf(l *loop.Loop) time.Duration {
	if l.Goal == nil {
		return branchLag
	}
	return branchLag * time.Duration(1+len(l.Goal.List.Commits)/5)
}

func (e *Engine) moveBranchSoon(h *Handle) {
	due := h.branch.due.Load()
	if due == nil || h.branch.waiting.Swap(true) {
		return
	}
	e.tasks.Go(func() {
		select {
		case <-e.ctx.Done():
		case <-time.After(lagOf(due)):
		}
		h.branch.waiting.Store(false)
		e.flushBranch(h)
	})
}

// flushBranch returns once no move is pending. A branch that the person has checked
// out stays where it is: the work is safe under its step's ref, and they are told.
func (e *Engine) flushBranch(h *Handle) {
	b := &h.branch
	b.mu.Lock()
	defer b.mu.Unlock()
	l := b.due.Swap(nil)
	if l == nil {
		return
	}
	ctx := context.WithoutCancel(e.ctx)
	var err error
	if b.project.Root != l.Project {
		b.project, err = project.Find(ctx, l.Project)
	}
	if err == nil {
		logFailure("back up the work", *l, e.backUp(ctx, b.project, *l))
		err = b.project.SetBranch(ctx, l.Branch(), l.Commit)
	}
	if err != nil && err.Error() != b.failure {
		b.failure = err.Error()
		line := loop.Line{At: time.Now(), Tone: loop.Warn, Text: "The branch " + l.Branch() + " was not moved: " + b.failure}
		logFailure("move the branch", *l, e.machine.Store.Write(func(tx *store.Tx) { tx.AddEvent(l.ID, line) }))
	}
}

func (e *Engine) backUp(ctx context.Context, p project.Project, l loop.Loop) error {
	base := ""
	if l.Goal != nil {
		base = l.Goal.Origin.Base
	}
	return p.Backup(ctx, e.machine.Backup(l), l.Refs(), base)
}

func (e *Engine) archive(l loop.Loop, a loop.Archive) error {
	p, err := project.Find(e.ctx, l.Project)
	if err != nil {
		return err
	}
	return p.SetRef(e.ctx, l.Refs()+a.Name, a.Commit)
}
