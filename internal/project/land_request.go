package project

import (
	"context"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/github"
	"github.com/rondo/rondo/internal/loop"
)

// Check is a line of a pull request's checklist.
type Check struct {
	Text   string
	Passed bool
}

// pullRequest pushes the loop's branch and opens a pull request for it. On a
// forge that gh does not serve, it says where the person can open one.
func (p Project) pullRequest(ctx context.Context, l Landing, t target, result string) (loop.Landing, error) {
	landed := loop.Landing{Way: l.Way, Branch: l.Branch, Commit: result}
	remote, err := p.branchRemote(ctx, t)
	if err != nil {
		return landed, err
	}
	base, head := p.hostedRepo(ctx, t.remote, "url"), p.hostedRepo(ctx, remote, "pushurl", "url")
	if !p.GitHub().Serves(ctx, base.host) {
		landed.URL = base.page()
		landed.Unopened = true
		return landed, p.pushBranch(ctx, l, remote, result)
	}

	proposal := github.Proposal{Base: t.Branch, Owner: head.owner(), Branch: l.Branch, Fork: head.owner() != "" && head != base}
	if base.host != "" {
		proposal.Repo = base.String()
	}
	// Asking first also shows, before anything is pushed, that gh is signed in.
	landed.URL, err = p.GitHub().Find(ctx, proposal)
	if err != nil {
		return landed, err
	}
	if err := p.pushBranch(ctx, l, remote, result); err != nil || landed.URL != "" {
		return landed, err
	}
	title, _, _ := strings.Cut(strings.TrimSpace(l.Message), "\n")
	landed.URL, err = p.GitHub().Open(ctx, proposal, oneLine(title), l.requestBody())
	return landed, err
}

func (l Landing) requestBody() string {
	body := Markdown(l.Body)
	if len(l.Checks) > 0 {
		body += "\n\n### Checks\n\n"
	}
	for _, c := range l.Checks {
		box := "- [ ] "
		if c.Passed {
			box = "- [x] "
		}
		body += box + escapeMarkdown(oneLine(c.Text)) + "\n"
	}
	return body
}

func (p Project) pushBranch(ctx context.Context, l Landing, remote, result string) error {
	// A remote can push to another address than it fetches from.
	address, err := p.Repo().Run(ctx, "remote", "get-url", "--push", "--", remote)
	if err != nil {
		return err
	}
	if fetched, _ := p.Repo().Run(ctx, "remote", "get-url", "--", remote); fetched == address {
		address = remote
	}
	theirs, err := p.remoteTip(ctx, address, l.Branch)
	if err != nil {
		return fault.Refused("could not reach %s: %s", remote, reason(err))
	}
	if theirs != "" {
		if err := p.mayReplace(ctx, l, remote, theirs); err != nil {
			return err
		}
	}
	if err := p.SetBranch(ctx, l.Branch, result); err != nil {
		return err
	}
	return p.push(ctx, remote, l.Branch, theirs, result)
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
	return fault.Refused("%s has a branch %s with other work on it; rename or delete that, or land another way", remote, l.Branch)
}
