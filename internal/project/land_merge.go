package project

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

// merge moves the local base branch forward to result, and with it the
// checkout that is on it, if one is.
func (p Project) merge(ctx context.Context, l Landing, t target, result string) error {
	holder, err := p.checkoutOn(ctx, t.Branch)
	if err != nil {
		return err
	}
	if holder == nil {
		r := p.Repo()
		r.Tethered = true
		_, err = r.Run(ctx, "update-ref", "-m", ownMove+": land", heads+t.Branch, result, t.current)
	} else {
		holder.Tethered = true
		err = p.fastForward(ctx, *holder, l, t, result)
	}
	if git.ExitCode(err) < 0 {
		return err
	}
	if now, err := p.Lookup(ctx, heads+t.Branch); err != nil || now != t.current {
		return cmp.Or(err, ErrBaseMoved)
	}
	return fault.Refused("git would not move %s: %s", t.Branch, reason(err))
}

func (p Project) fastForward(ctx context.Context, r git.Repo, l Landing, t target, result string) error {
	if midway(ctx, r) {
		return fault.Refused("%s is in the middle of a merge, rebase or cherry-pick; finish or abort it", r.WorkTree)
	}
	if head, err := answer(r.Run(ctx, "symbolic-ref", "--quiet", "HEAD")); err != nil || head != heads+t.Branch {
		return cmp.Or(err, ErrBaseMoved)
	}
	marker := filepath.Join(l.Scratch, "merging")
	if err := mendUnfinished(ctx, r, marker, t.current); err != nil {
		return err
	}
	before, err := overlapWith(ctx, r, t.current, result, l.Dirty)
	if err != nil {
		return err
	}
	if err := markMerge(marker, result); err != nil {
		return err
	}
	failure := mergeOver(ctx, r, t.Branch, result, before)
	// A merge that was stopped is undone too.
	if failure != nil && p.undoMerge(context.WithoutCancel(ctx), r, t.current, result, before) != nil {
		_ = os.Chtimes(marker, time.Time{}, time.Now())
		return fault.Refused("git would not move %s, and may have left files half written in %s, which the next approval mends: %s",
			t.Branch, r.WorkTree, reason(failure))
	}
	_ = os.Remove(marker)
	return failure
}

func mergeOver(ctx context.Context, r git.Repo, branch, result string, o overlap) error {
	// Git merges past a changed file only if it is staged as what arrives.
	if err := stage(ctx, r, o.arriving, result); err != nil {
		return err
	}
	if err := replace(ctx, r, o.taken, result); err != nil {
		return err
	}
	r.Hooks, r.Vars = true, []string{"GIT_REFLOG_ACTION=" + ownMove + ": land"}
	_, err := r.Run(ctx, "-c", "branch."+branch+".mergeOptions=", "merge", "--quiet", "--ff-only",
		"--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", result)
	return err
}

func midway(ctx context.Context, r git.Repo) bool {
	// These are asked of git, since with reftable they are no files.
	for _, ref := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"} {
		if commit, _ := r.Run(ctx, "rev-parse", "--verify", "--quiet", ref); commit != "" {
			return true
		}
	}
	return home.Exists(filepath.Join(r.GitDir, "rebase-merge")) || home.Exists(filepath.Join(r.GitDir, "rebase-apply"))
}
