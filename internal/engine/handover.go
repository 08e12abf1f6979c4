package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/store"
)

// Worktree is a checkout of the person's own, on a branch of its own.
type Worktree struct{ Dir, Branch string }

// FilesGone reports whether what a run left can no longer be had.
func (e *Engine) FilesGone(ctx context.Context, r PastRun) (bool, error) {
	p, err := e.project(ctx, r.Loop, nil)
	if err != nil || r.Commit == "" {
		return true, err
	}
	commit, err := p.Lookup(ctx, r.Commit)
	return commit == "", err
}

// HandOver makes a worktree in which a run's edits are uncommitted changes, or
// one of the source branch as it is now. Rondo never removes it.
func (e *Engine) HandOver(ctx context.Context, r PastRun, fromSource bool, lent []string) (w Worktree, err error) {
	p, err := e.project(ctx, r.Loop, lent)
	if err != nil {
		return w, err
	}
	base, commit := r.Base, r.Commit
	if fromSource {
		source, err := p.Resolve(ctx, cmp.Or(r.From, r.Loop.Spec.From))
		if err != nil {
			return w, err
		}
		base, commit = source.Commit, source.Commit
	}
	// The lock makes the choice of a name one act, and keeps the run in the history.
	e.tidying.Lock()
	defer e.tidying.Unlock()
	for n, taken := 1, true; taken; n++ {
		if w.Branch = fmt.Sprintf("%s-run-%d", r.Loop.Slug, r.Number); n > 1 {
			w.Branch += fmt.Sprintf("-%d", n)
		}
		w.Dir = filepath.Join(e.Home.Worktrees(r.Loop.ID), w.Branch)
		if taken, err = p.BranchExists(ctx, w.Branch); err != nil {
			return w, err
		}
		taken = taken || home.Exists(w.Dir)
	}
	run, err := e.pickRun(ctx, r.Loop, r.Number)
	if err == nil {
		err = p.AddWorktree(ctx, w.Dir, w.Branch, base, commit)
	}
	if err != nil {
		return w, err
	}
	run.Continued = append(run.Continued, w.Branch)
	return w, e.Store.Write(func(tx *store.Tx) { tx.PutRun(r.Loop.ID, *run) })
}
