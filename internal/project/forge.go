package project

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/github"
)

// A fork has two remotes, which by custom have these names.
const (
	forkRemote   = "origin"
	parentRemote = "upstream"
)

// pushRemote returns the remote that git push would use for a source's branch.
func (p Project) pushRemote(ctx context.Context, s Source) (string, error) {
	if remote, err := p.chosenPushRemote(ctx, s.Branch); err != nil || remote != "" {
		return remote, err
	}
	return p.remoteOf(ctx, s)
}

func (p Project) chosenPushRemote(ctx context.Context, branch string) (string, error) {
	if remote, err := p.config(ctx, "branch."+branch+".pushRemote"); err != nil || remote != "" {
		return remote, err
	}
	return p.config(ctx, "remote.pushDefault")
}

// requestRemote returns the remote that a pull request is made to. Like gh, it prefers the
// one that `gh repo set-default` chose, and then a fork's parent, if that has the branch.
func (p Project) requestRemote(ctx context.Context, s Source) (string, error) {
	all, err := p.remoteNames(ctx)
	if err != nil {
		return "", err
	}
	for _, remote := range all {
		if chosen, err := p.config(ctx, "remote."+remote+".gh-resolved"); err != nil || chosen == "base" {
			return remote, err
		}
	}
	if slices.Contains(all, parentRemote) {
		if tip, err := p.fetch(ctx, parentRemote, s.Branch, fetchTime); err != nil || tip != "" {
			return parentRemote, err
		}
	}
	return p.remoteOf(ctx, s)
}

// branchRemote returns the remote that gets the branch of a pull request.
func (p Project) branchRemote(ctx context.Context, t target) (string, error) {
	remote, err := p.pushRemote(ctx, t.Source)
	if err != nil || remote != parentRemote {
		return cmp.Or(remote, t.remote), err
	}
	if chosen, err := p.chosenPushRemote(ctx, t.Branch); err != nil || chosen != "" {
		return chosen, err
	}
	all, err := p.remoteNames(ctx)
	if slices.Contains(all, forkRemote) {
		return forkRemote, err
	}
	return remote, err
}

func (p Project) remoteNames(ctx context.Context) ([]string, error) {
	out, err := p.Repo().Run(ctx, "remote")
	return strings.Fields(out), err
}

// hostedRepo is a repository on a forge. It is zero for a remote that is a folder.
type hostedRepo struct{ host, path string }

func (h hostedRepo) String() string { return h.host + "/" + h.path }

func (h hostedRepo) page() string { return "https://" + h.String() }

func (h hostedRepo) owner() string {
	owner, _, _ := strings.Cut(h.path, "/")
	return owner
}

// hostedRepo locates a remote by the first of these settings that it has.
func (p Project) hostedRepo(ctx context.Context, remote string, keys ...string) hostedRepo {
	var written string
	for _, key := range keys {
		address, _ := p.config(ctx, "remote."+remote+"."+key)
		written = cmp.Or(written, address)
	}
	// An insteadOf rule can expand a short form, or lead to a mirror on disk.
	expanded, _ := p.Repo().Run(ctx, "ls-remote", "--get-url", "--", written)
	for _, address := range []string{expanded, written} {
		host, path, _ := strings.Cut(Locate(address), "/")
		if host == "" || !strings.Contains(address, ":") {
			continue
		}
		if !strings.HasPrefix(address, "http") {
			host = p.sshHost(ctx, host)
		}
		return hostedRepo{strings.TrimPrefix(strings.ToLower(host), "www."), path}
	}
	return hostedRepo{}
}

var sshHostname = regexp.MustCompile(`(?m)^hostname (\S+)`)

// sshHost resolves an alias in the user's ssh settings, such as one for a second account.
func (p Project) sshHost(ctx context.Context, host string) string {
	cmd := exec.CommandContext(ctx, "ssh", "-G", "--", host)
	cmd.Env = p.Env
	out, _ := cmd.Output()
	if m := sshHostname.FindSubmatch(out); m != nil && host != github.Host {
		host = string(m[1])
	}
	if host == "ssh."+github.Host {
		return github.Host
	}
	return host
}

func (p Project) environ() []string {
	if p.Env == nil {
		return os.Environ()
	}
	return p.Env
}

// GitHub returns the gh that is on the caller's PATH.
func (p Project) GitHub() github.CLI { return github.CLI{Dir: p.Dir, Env: p.environ()} }
