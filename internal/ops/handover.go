package ops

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
func (o *Ops) FilesGone(ctx context.Context, r PastRun) (bool, error) {
	p, err := o.machine.Project(ctx, r.Loop, nil)
	if err != nil || r.Commit == "" {
		return true, err
	}
	commit, err := p.Lookup(ctx, r.Commit)
	return commit == "", err
}

// HandOver makes a worktree in which a run's edits are uncommitted changes, or
// one of the source branch as it is now. Rondo never removes it.
func (o *Ops) HandOver(ctx context.Context, r PastRun, fromSource bool, callerEnv []string) (w Worktree, err error) {
	p, err := o.machine.Project(ctx, r.Loop, callerEnv)
	if err != nil {
		return w, err
	}
	base, commit := r.Foundation().Commit, r.Commit
	if fromSource {
		source, err := p.Resolve(ctx, cmp.Or(r.From, r.Loop.Spec.From))
		if err != nil {
			return w, err
		}
		base = source.Commit
		commit = source.Commit
	}
	// This keeps the run in the history, and makes the choice of a name one act.
	release := o.engine.HoldRuns()
	defer release()
	for n, taken := 1, true; taken; n++ {
		w.Branch = fmt.Sprintf("%s-run-%d", r.Loop.Slug, r.Number)
		if n > 1 {
			w.Branch += fmt.Sprintf("-%d", n)
		}
		w.Dir = filepath.Join(o.machine.Home.Worktrees(r.Loop.ID), w.Branch)
		taken, err = p.BranchExists(ctx, w.Branch)
		if err != nil {
			return w, err
		}
		taken = taken || home.Exists(w.Dir)
	}
	run, err := o.pickRun(ctx, r.Loop, r.Number)
	if err == nil {
		err = p.AddWorktree(ctx, w.Dir, w.Branch, base, commit)
	}
	if err != nil {
		return w, err
	}
	run.Continued = append(run.Continued, w.Branch)
	return w, o.machine.Store.Write(func(tx *store.Tx) { tx.PutRun(r.Loop.ID, *run) })
}
