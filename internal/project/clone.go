package project

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
)

const cloneTime = 30 * time.Minute

// Clone makes a checkout of a remote in dir, whole or not at all.
func Clone(ctx context.Context, remote, dir string, env []string) error {
	ctx, cancel := context.WithTimeout(ctx, cloneTime)
	defer cancel()
	fresh, err := os.MkdirTemp(filepath.Dir(dir), ".clone-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	if _, err := (Project{Env: env}).online().Run(ctx, "clone", "--quiet", "--no-local", "--", remote, fresh); err != nil {
		return fault.Refused("could not clone %s: %s", withoutLogin(remote), reason(err))
	}
	if _, err := Find(ctx, fresh); err != nil {
		return fault.Invalid("url", "%s has no commit yet; push one first", withoutLogin(remote))
	}
	return os.Rename(fresh, dir)
}

// CatchUp brings a clone that nobody works in up to date with its remote.
func (p Project) CatchUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	if _, err := p.online().Run(ctx, "pull", "--quiet", "--prune", "--ff-only", "--no-rebase"); err != nil {
		return fault.Refused("%s", reason(err))
	}
	return nil
}

// URL returns the address of the remote called origin, or "" if there is none.
// It holds no password.
func (p Project) URL(ctx context.Context) string {
	remote, _ := p.Repo().Run(ctx, "config", "remote.origin.url")
	return withoutLogin(remote)
}

func withoutLogin(remote string) string {
	if u, err := url.Parse(remote); err == nil && strings.HasPrefix(u.Scheme, "http") {
		u.User = nil
		return u.String()
	}
	return remote
}

// Locate reduces a git URL to "HOST/PATH", which is the same over HTTPS and SSH.
func Locate(remote string) string {
	if u, err := url.Parse(remote); err == nil && strings.Contains(remote, "://") {
		remote = u.Hostname() + u.Path
	} else if host, path, ok := strings.Cut(remote, ":"); ok {
		remote = host[strings.LastIndex(host, "@")+1:] + "/" + strings.TrimPrefix(path, "/")
	}
	return strings.TrimSuffix(strings.TrimRight(strings.TrimSuffix(strings.TrimRight(remote, "/"), "/.git"), "/"), ".git")
}
