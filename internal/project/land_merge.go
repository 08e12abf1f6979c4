package project

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
)

// merge moves the local base branch forward to result, and with it the
// checkout that is on it, if one is.
func (p Project) merge(ctx context.Context, l Landing, t target, result string) error {
	holder, err := p.holder(ctx, t.Branch)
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
	return loop.Refused("git would not move %s: %s", t.Branch, reason(err))
}

func (p Project) fastForward(ctx context.Context, r git.Repo, l Landing, t target, result string) error {
	if midway(ctx, r) {
		return loop.Refused("%s is in the middle of a merge, rebase or cherry-pick; finish or abort it", r.WorkTree)
	}
	// This ref is set just before git starts on the user's files.
	begun := l.records() + "begun"
	if earlier, err := p.Lookup(ctx, begun); err != nil {
		return err
	} else if earlier != "" {
		if err := mendTorn(ctx, r, t.current, earlier); err != nil {
			return err
		}
	}
	inTheWay, err := dirtyChanges(ctx, r, t.current, result)
	if err != nil {
		return err
	}
	if len(inTheWay) > 0 {
		lost, err := wouldLose(ctx, r, t.current, result, inTheWay)
		if err != nil {
			return err
		}
		taken, lost, err := takenIn(ctx, r, t.current, l.Dirty, lost)
		if err != nil {
			return err
		}
		if len(lost) > 0 {
			return loop.Refused("landing would overwrite your uncommitted work on %s in %s; commit, stash or move it",
				loop.List(lost), r.WorkTree)
		}
		// Git merges past a changed file only if it is staged as what arrives.
		if err := stage(ctx, r, inTheWay, result); err != nil {
			return err
		}
		if err := replace(ctx, r, taken, result); err != nil {
			return err
		}
	}
	if head, err := answer(r.Run(ctx, "symbolic-ref", "--quiet", "HEAD")); err != nil || head != heads+t.Branch {
		return cmp.Or(err, ErrBaseMoved)
	}
	if err := p.SetRef(ctx, begun, result); err != nil {
		return err
	}
	r.Hooks, r.Vars = true, []string{"GIT_REFLOG_ACTION=" + ownMove + ": land"}
	_, err = r.Run(ctx, "-c", "branch."+t.Branch+".mergeOptions=", "merge", "--quiet", "--ff-only",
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
