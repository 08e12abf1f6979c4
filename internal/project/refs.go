package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/home"
)

const (
	ownRefs     = "refs/rondo/"
	ownBranches = "rondo/"
	// ownMove is what the reflog says when Rondo moves a branch.
	ownMove = "rondo"

	waitForRefLock = "core.filesRefLockTimeout=500"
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

// updateRefs points refs under refs/rondo/ at a commit, or deletes them if it is "".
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
		_, err := r.Feed(ctx, strings.NewReader(script.String()), "-c", waitForRefLock, "update-ref", "--no-deref", "-z", "--stdin")
		return err
	}
	if err := update(); git.ExitCode(err) < 0 {
		return err
	}
	// Only Rondo writes these refs, so a lock on one that outlasts the wait was left by a killed git.
	for _, ref := range refs {
		lock := filepath.Join(p.CommonDir, ref+".lock")
		if info, err := os.Stat(lock); err == nil && !strings.Contains(ref, "..") && time.Since(info.ModTime()) > 400*time.Millisecond {
			_ = os.Remove(lock)
		}
	}
	return p.nameLock(update(), "packed-refs")
}

// nameLock explains a refusal of git's by the lock on one of these files, if
// there is one. Such a lock may belong to the user's own git, so it is never removed.
func (p Project) nameLock(err error, files ...string) error {
	for _, file := range files {
		if lock := filepath.Join(p.CommonDir, file+".lock"); git.ExitCode(err) > 0 && home.Exists(lock) {
			return fault.Refused("git's lock %s is in the way; if no git is running, delete it", lock)
		}
	}
	return err
}
