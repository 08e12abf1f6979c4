package project

import (
	"context"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/text"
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
		return fault.Refused("could not push %s to %s: %s", branch, remote, reason(err))
	}
	return nil
}

// refuseUnpushed refuses to publish work whose base has commits that are only
// local. They are not in the diff that was reviewed.
func (p Project) refuseUnpushed(ctx context.Context, l Landing, t target) error {
	// A remote that lacks the branch would get all of it. Otherwise what counts is
	// what the work holds, less any commit that the person has dropped since.
	local, published := t.Commit, []string{"--remotes=" + t.remote}
	if t.current != "" {
		shared, err := answer(p.Repo().Run(ctx, "merge-base", l.Base, t.Commit))
		if err != nil || shared == "" {
			return err
		}
		// What a force-push took off the remote is not unpushed. Combining drops it.
		earlier, _ := p.moves(ctx, remotes+t.remote+"/"+t.Branch)
		local, published = shared, []string{t.current}
		for _, m := range earlier[:min(len(earlier), 100)] {
			published = append(published, m.commit)
		}
	}
	args := slices.Concat([]string{"rev-list", "--no-commit-header", "--max-count=100", "--format=%h %s", local, "--not"}, published)
	out, err := p.Repo().Run(ctx, append(args, "--")...)
	if err != nil || out == "" {
		return err
	}
	var commits []string
	for line := range strings.Lines(out) {
		commits = append(commits, text.Clip(oneLine(line), 80))
	}
	return fault.Refused("%s has commits that are not on %s and were not part of the review (%s); push them yourself first, "+
		"or land another way", t.Name, t.remote, text.ListUpTo(commits, 5))
}
