package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// BranchExists reports whether a local branch has this name. It refuses a name
// that git could never give to a loop's branch here.
func (p Project) BranchExists(ctx context.Context, branch string) (bool, error) {
	known, err := p.sources(ctx)
	for _, s := range known {
		switch {
		case s.Remote != "":
		case s.Branch == branch || strings.HasPrefix(s.Branch, branch+"/"):
			return true, nil
		case strings.HasPrefix(branch, s.Branch+"/"):
			return false, fault.Refused("git cannot make the branch %s while there is one called %s; rename that with git branch -m",
				branch, s.Branch)
		}
	}
	return false, err
}

// SetBranch points a loop's branch, rondo/NAME, at a commit. It refuses while
// the user has the branch checked out, or has commits of their own on it.
func (p Project) SetBranch(ctx context.Context, branch, commit string) error {
	tip, err := p.Lookup(ctx, heads+branch)
	if err != nil || tip == commit {
		return err
	}
	if err := p.mayChange(ctx, branch); err != nil {
		return err
	}
	theirs, err := p.hasUserCommits(ctx, branch, tip, commit)
	if err != nil {
		return err
	}
	if theirs {
		return fault.Refused("%s has commits that Rondo did not make; git branch -m keeps them under another name", branch).
			Then(next.Recheck.To("Or add them to a goal's work").On(strings.TrimPrefix(branch, ownBranches)))
	}
	if err := p.updateBranch(ctx, branch, "--create-reflog", heads+branch, commit, tip); err != nil {
		return err
	}
	p.forgetOwnMoves(ctx, branch)
	return nil
}

// DeleteBranch removes a loop's branch, unless the user has it checked out, or
// has commits of their own on it.
func (p Project) DeleteBranch(ctx context.Context, branch string) error {
	if err := p.mayChange(ctx, branch); err != nil {
		return err
	}
	tip, err := p.Lookup(ctx, heads+branch)
	if err != nil || tip == "" {
		return err
	}
	theirs, err := p.hasUserCommits(ctx, branch, tip, "")
	if err != nil {
		return err
	}
	if theirs {
		return fault.Refused("%s has commits that Rondo did not make, so it was kept; delete it with git branch -D", branch)
	}
	return p.updateBranch(ctx, branch, "-d", heads+branch, tip)
}

// updateBranch runs git update-ref. Its callers give the tip that they saw, so
// that a commit which the user has made since is not dropped.
func (p Project) updateBranch(ctx context.Context, branch string, args ...string) error {
	r := p.Repo()
	r.Tethered = true // A killed git would leave its lock, which could not be told from the user's.
	_, err := r.Run(ctx, append([]string{"-c", waitForRefLock, "update-ref", "-m", ownMove, "--no-deref"}, args...)...)
	return p.nameLock(err, heads+branch, "packed-refs")
}

// hasUserCommits reports whether moving a branch from tip to next would drop a
// commit of the user's. When the reflog is off or has expired, a tip is taken
// for theirs unless one of Rondo's refs holds it.
func (p Project) hasUserCommits(ctx context.Context, branch, tip, next string) (bool, error) {
	if tip == "" {
		return false, nil
	}
	moves, err := p.moves(ctx, heads+branch)
	if err != nil || len(moves) > 0 && moves[0].own && moves[0].commit == tip {
		return false, err
	}
	args := append([]string{"rev-list", "-1", tip, "--not", "--glob=" + ownRefs + "*"}, text.Filled(next)...)
	unkept, err := p.Repo().Run(ctx, append(args, "--")...)
	return unkept != "", err
}

// move is an entry of a reflog.
type move struct {
	// selector names the entry to git, as in "rondo/x@{2}".
	selector, commit string
	own              bool
}

// moves returns the reflog of a ref that exists, newest first.
func (p Project) moves(ctx context.Context, ref string) ([]move, error) {
	out, err := p.Repo().Run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%gD %H %gs", ref, "--")
	var moves []move
	for line := range strings.SplitSeq(out, "\n") {
		if f := strings.SplitN(line, " ", 3); len(f) == 3 {
			moves = append(moves, move{selector: f[0], commit: f[1], own: strings.HasPrefix(f[2], ownMove)})
		}
	}
	return moves, err
}

// forgetOwnMoves deletes Rondo's earlier entries from a branch's reflog, where
// they would keep git from freeing old runs. If it fails, the next move does it.
func (p Project) forgetOwnMoves(ctx context.Context, branch string) {
	moves, _ := p.moves(ctx, heads+branch)
	var old []string
	// Oldest first, since deleting an entry renumbers the older ones.
	for i, m := range slices.Backward(moves) {
		if i > 0 && m.own {
			old = append(old, m.selector)
		}
	}
	r := p.Repo()
	r.Tethered = true
	for batch := range slices.Chunk(old, 200) {
		_, _ = r.Run(ctx, append([]string{"reflog", "delete", "--rewrite"}, batch...)...)
	}
}

func (p Project) mayChange(ctx context.Context, branch string) error {
	if !strings.HasPrefix(branch, ownBranches) {
		return fmt.Errorf("change %s: not a loop's branch", branch)
	}
	holder, err := p.checkoutOn(ctx, branch)
	if holder != nil {
		return fault.Refused("%s is checked out in %s, so it was left as it is; switch to another branch there", branch, holder.WorkTree)
	}
	return err
}

// checkoutOn returns the checkout that is on a branch, or nil.
func (p Project) checkoutOn(ctx context.Context, branch string) (*git.Repo, error) {
	all, err := p.worktrees(ctx)
	for _, w := range all {
		if w.bare || w.ref != "" && w.ref != heads+branch || !home.Exists(filepath.Join(w.dir, ".git")) {
			continue
		}
		dir, err := git.Repo{Env: p.Env}.Run(ctx, "rev-parse", "--resolve-git-dir", filepath.Join(w.dir, ".git"))
		if err != nil {
			return nil, err
		}
		// During a rebase HEAD is detached, but the branch is still in use.
		held := w.ref != ""
		for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name"} {
			name, _ := os.ReadFile(filepath.Join(dir, file))
			held = held || strings.TrimSpace(string(name)) == heads+branch
		}
		if held {
			return &git.Repo{GitDir: dir, WorkTree: w.dir, Env: p.Env}, nil
		}
	}
	return nil, err
}
