package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
)

const (
	ownRefs     = "refs/rondo/"
	ownBranches = "rondo/"
	// ownMove is what the reflog says when Rondo moves a branch.
	ownMove = "rondo"
)

// SetRef points a ref under refs/rondo/ at a commit.
func (p Project) SetRef(ctx context.Context, ref, commit string) error {
	if !strings.HasPrefix(ref, ownRefs) {
		return fmt.Errorf("set %s: not one of Rondo's refs", ref)
	}
	return p.updateRefs(ctx, commit, ref)
}

// DeleteRefs removes a ref under refs/rondo/, and every ref below that name.
func (p Project) DeleteRefs(ctx context.Context, prefix string) error {
	if !strings.HasPrefix(prefix, ownRefs) {
		return fmt.Errorf("delete %s: not one of Rondo's refs", prefix)
	}
	out, err := p.Repo().Run(ctx, "for-each-ref", "--format=%(refname)", prefix)
	if err != nil || out == "" {
		return err
	}
	return p.updateRefs(ctx, "", strings.Split(out, "\n")...)
}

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
			return false, loop.Refused("git cannot make the branch %s while there is one called %s; rename that with git branch -m", branch, s.Branch)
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
	theirs, err := p.movedByUser(ctx, branch, tip)
	if err != nil {
		return err
	}
	if theirs {
		if kept, err := p.Contains(ctx, commit, tip); err != nil || !kept {
			return cmp.Or[error](err, loop.Refused("%s has commits that Rondo did not make, so it was not moved; keep them under another name with git branch -m", branch))
		}
	}
	return p.updateRefs(ctx, commit, heads+branch)
}

func (p Project) movedByUser(ctx context.Context, branch, tip string) (bool, error) {
	if tip == "" {
		return false, nil
	}
	move, err := p.Repo().Run(ctx, "log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs", heads+branch, "--")
	return move != "" && !strings.HasPrefix(move, ownMove), err
}

// DeleteBranch removes a loop's branch, unless the user has it checked out, or
// has commits of their own on it.
func (p Project) DeleteBranch(ctx context.Context, branch string) error {
	if err := p.mayChange(ctx, branch); err != nil {
		return err
	}
	tip, err := p.Lookup(ctx, heads+branch)
	if err != nil {
		return err
	}
	if theirs, err := p.movedByUser(ctx, branch, tip); err != nil || theirs {
		return cmp.Or[error](err, loop.Refused("%s has commits that Rondo did not make, so it was kept; delete it with git branch -D", branch))
	}
	return p.updateRefs(ctx, "", heads+branch)
}

func (p Project) mayChange(ctx context.Context, branch string) error {
	if !strings.HasPrefix(branch, ownBranches) {
		return fmt.Errorf("change %s: not a loop's branch", branch)
	}
	holder, err := p.holder(ctx, branch)
	if holder != nil {
		return loop.Refused("%s is checked out in %s, so it was left as it is; switch to another branch there", branch, holder.WorkTree)
	}
	return err
}

// holder returns the checkout that is on a branch, or nil.
func (p Project) holder(ctx context.Context, branch string) (*git.Repo, error) {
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

// updateRefs points Rondo's own refs at a commit, or deletes them if it is "".
func (p Project) updateRefs(ctx context.Context, commit string, refs ...string) error {
	var script strings.Builder
	for _, ref := range refs {
		if commit == "" {
			fmt.Fprintf(&script, "delete %s\x00\x00", ref)
		} else {
			fmt.Fprintf(&script, "update %s\x00%s\x00\x00", ref, commit)
		}
	}
	r := p.Repo()
	r.Tethered = commit == "" // A deletion locks packed-refs, which is the user's too.
	update := func() error {
		_, err := r.Feed(ctx, strings.NewReader(script.String()),
			"-c", "core.filesRefLockTimeout=500", "update-ref", "-m", ownMove, "--no-deref", "-z", "--stdin")
		return err
	}
	if err := update(); git.ExitCode(err) < 0 {
		return err
	}
	// A lock on a ref of ours that outlasts the wait was left by a killed git.
	// The lock on packed-refs may be the user's, so it has to be far older.
	for _, ref := range refs {
		p.dropLock(ref, 400*time.Millisecond)
	}
	p.dropLock("packed-refs", time.Minute)
	return update()
}

func (p Project) dropLock(name string, age time.Duration) {
	lock := filepath.Join(p.CommonDir, name+".lock")
	if info, err := os.Stat(lock); err == nil && !strings.Contains(name, "..") && time.Since(info.ModTime()) > age {
		_ = os.Remove(lock)
	}
}
