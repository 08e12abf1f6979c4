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

// route is where a pull request goes.
type route struct {
	// remote gets the branch.
	remote   string
	proposal github.Proposal
	// served is set if gh can open the request. If not, the person can at page.
	served bool
	page   string
}

func (p Project) route(ctx context.Context, t target, branch string) (route, error) {
	remote, err := p.branchRemote(ctx, t)
	if err != nil {
		return route{}, err
	}
	base, head := p.hostedRepo(ctx, t.remote, "url"), p.hostedRepo(ctx, remote, "pushurl", "url")
	proposal := github.Proposal{Base: t.Branch, Owner: head.owner(), Branch: branch, Fork: head.owner() != "" && head != base}
	if base.host != "" {
		proposal.Repo = base.String()
	}
	return route{remote: remote, proposal: proposal, served: p.GitHub().Serves(ctx, base.host), page: base.page()}, nil
}

// pullRequest pushes the loop's branch and opens a pull request for it. On a
// forge that gh does not serve, it says where the person can open one.
func (p Project) pullRequest(ctx context.Context, l Landing, t target, result string) (loop.Landing, error) {
	landed := loop.Landing{Way: l.Way, Branch: l.Branch, Commit: result}
	r, err := p.route(ctx, t, l.Branch)
	if err != nil {
		return landed, err
	}
	if !r.served {
		landed.URL = r.page
		landed.Unopened = true
		return landed, p.pushBranch(ctx, l, r.remote, result)
	}
	// Asking first also shows, before anything is pushed, that gh is signed in.
	landed.URL, err = p.GitHub().Find(ctx, r.proposal)
	if err != nil {
		return landed, err
	}
	if err := p.pushBranch(ctx, l, r.remote, result); err != nil || landed.URL != "" {
		return landed, err
	}
	title, _, _ := strings.Cut(strings.TrimSpace(l.Message), "\n")
	landed.URL, err = p.GitHub().Open(ctx, r.proposal, oneLine(title), l.requestBody())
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

// pushAddress returns how to read what was pushed to a remote, which can push to another address than it fetches from.
func (p Project) pushAddress(ctx context.Context, remote string) (string, error) {
	address, err := p.Repo().Run(ctx, "remote", "get-url", "--push", "--", remote)
	if fetched, _ := p.Repo().Run(ctx, "remote", "get-url", "--", remote); fetched == address {
		address = remote
	}
	return address, err
}

func (p Project) pushBranch(ctx context.Context, l Landing, remote, result string) error {
	address, err := p.pushAddress(ctx, remote)
	if err != nil {
		return err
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
