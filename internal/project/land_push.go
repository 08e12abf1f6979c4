package project

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

// pushBase moves the base branch on its remote. The local branch stays where it is.
func (p Project) pushBase(ctx context.Context, t target, result string) error {
	failure := p.push(ctx, t.remote, t.Branch, t.current, result)
	if failure == nil {
		return nil
	}
	now, err := p.fetch(ctx, t.remote, t.Branch, fetchTime)
	if err != nil || now == "" || now == t.current {
		return failure
	}
	// The push may have arrived although its answer did not.
	if arrived, err := p.Contains(ctx, now, result); err != nil || arrived {
		return err
	}
	return ErrBaseMoved
}

// push sets a remote's branch to a commit, if the branch still holds expected.
func (p Project) push(ctx context.Context, remote, branch, expected, commit string) error {
	r := p.online()
	r.Hooks = true
	_, err := r.Run(ctx, "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease="+heads+branch+":"+expected, "--", remote, commit+":"+heads+branch)
	if err != nil {
		return loop.Refused("could not push %s to %s: %s", branch, remote, reason(err))
	}
	return nil
}

// pullRequest pushes the loop's branch and returns the address of its pull request.
func (p Project) pullRequest(ctx context.Context, l Landing, t target, result string) (string, error) {
	// Asking first also shows, before anything is pushed, that gh is signed in.
	url, err := p.gh(ctx, "", "pr", "list", "--head="+l.Branch, "--base="+t.Branch, "--state=open", "--json=url", "--jq=.[0].url // empty")
	if err != nil {
		return "", err
	}
	theirs, err := p.remoteTip(ctx, t.remote, l.Branch)
	if err != nil {
		return "", loop.Refused("could not reach %s: %s", t.remote, reason(err))
	}
	if theirs != "" {
		if err := p.mayReplace(ctx, l, t.remote, theirs); err != nil {
			return "", err
		}
	}
	if err := p.SetBranch(ctx, l.Branch, result); err != nil {
		return "", err
	}
	if err := p.push(ctx, t.remote, l.Branch, theirs, result); err != nil || url != "" {
		return url, err
	}
	title, _, _ := strings.Cut(strings.TrimSpace(l.Message), "\n")
	out, err := p.gh(ctx, l.Body, "pr", "create", "--head="+l.Branch, "--base="+t.Branch, "--title="+title, "--body-file=-")
	return out[strings.LastIndexByte(out, '\n')+1:], err
}

// mayReplace allows only this loop's own commits to be replaced on a remote.
func (p Project) mayReplace(ctx context.Context, l Landing, remote, theirs string) error {
	earlier, err := p.Repo().Run(ctx, "for-each-ref", "--format=%(objectname)", l.records())
	if err != nil {
		return err
	}
	iterations, err := p.FirstParents(ctx, l.Base, l.Commit)
	if err != nil || slices.Contains(append(iterations, strings.Fields(earlier)...), theirs) {
		return err
	}
	return loop.Refused("%s has a branch %s with other work on it; rename or delete that, or land another way", remote, l.Branch)
}

// gh runs the GitHub CLI that is on the caller's PATH.
func (p Project) gh(ctx context.Context, stdin string, args ...string) (string, error) {
	env := p.Env
	if env == nil {
		env = os.Environ()
	}
	program, err := proc.LookPath("gh", env)
	if err != nil {
		return "", loop.Refused("a pull request needs gh, which is not on the PATH; install it from https://cli.github.com, or use --land branch")
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = p.Dir, append(git.WithoutLocation(env), "GH_PROMPT_DISABLED=1", "GIT_TERMINAL_PROMPT=0")
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(stdin), &stderr, 2*time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", loop.Refused("gh %s %s failed: %s", args[0], args[1], cmp.Or(loop.Clip(strings.TrimSpace(stderr.String()), 2000), err.Error()))
	}
	return strings.TrimSpace(string(out)), nil
}
