package project

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/fault"
)

// A loop's commits live in the project. If that is deleted, a bundle in Rondo's
// own folder lets them be put into a new clone.

// Backup writes the refs below a prefix to a bundle. It leaves out the history
// that a new clone will have: what the remotes hold, or with no remote, base.
func (p Project) Backup(ctx context.Context, file, refs, base string) error {
	published, err := p.Repo().Run(ctx, "for-each-ref", "--count=1", remotes)
	if err != nil {
		return err
	}
	known := cmp.Or(base, "HEAD")
	if published != "" {
		known = "--remotes"
	}
	commits := []string{"--glob=" + refs + "*", "--not", known}
	if work, err := p.Repo().Run(ctx, append([]string{"rev-list", "-1"}, commits...)...); err != nil || work == "" {
		return err
	}
	// Git would lock the file itself, and the lock of a killed git would stop every later backup.
	next := file + ".next"
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.RemoveAll(next+".lock")); err != nil {
		return err
	}
	if _, err := p.Repo().Run(ctx, append([]string{"bundle", "create", "--quiet", next}, commits...)...); err != nil {
		return err
	}
	return os.Rename(next, file)
}

// Restore fetches the refs below a prefix from a bundle that Backup wrote.
func (p Project) Restore(ctx context.Context, file, refs string) error {
	if _, err := p.Repo().Run(ctx, "bundle", "verify", "--quiet", file); err != nil {
		return fault.Refused("%s lacks the commits that the work was built on; fetch them, or name a clone of the same project. Git says: %s",
			p.Root, reason(err))
	}
	_, err := p.fetchInto(ctx, file, "+"+refs+"*:"+refs+"*")
	return err
}

// Relink points a checkout that Open made at this project, after the project has moved.
func (p Project) Relink(dir string) error {
	r, opened := p.opened(dir)
	if opened == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(r.GitDir, "commondir"), []byte(p.CommonDir), 0o600)
}
