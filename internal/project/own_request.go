package project

import (
	"context"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
)

// A scheduled loop keeps one pull request open, and each run that changes something adds a commit to it.

// routeFrom returns where a pull request from a branch into a source would go.
func (p Project) routeFrom(ctx context.Context, onto, branch string) (route, error) {
	source, err := p.Resolve(ctx, onto)
	if err != nil {
		return route{}, err
	}
	remote, err := p.requestRemote(ctx, source)
	switch {
	case err != nil:
		return route{}, err
	case source.Branch == "" || remote == "":
		return route{}, fault.Refused("%s is not a branch that has a remote; add one called origin", onto)
	}
	return p.route(ctx, target{Source: source, remote: remote}, branch)
}

// TryRequest reports what would keep a pull request into a source from being opened. It changes nothing on the forge.
func (p Project) TryRequest(ctx context.Context, onto string) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	r, err := p.routeFrom(ctx, onto, ownBranches+"any")
	if err == nil && r.served {
		_, err = p.GitHub().Find(ctx, r.proposal)
	}
	return err
}

// OpenRequestTip fetches the branch of a pull request into a ref under refs/rondo/, and returns its tip, or "" if the request is
// not open. On a forge that gh does not serve, it counts as open for as long as its branch exists.
func (p Project) OpenRequestTip(ctx context.Context, onto, branch, ref string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	r, err := p.routeFrom(ctx, onto, branch)
	if err != nil {
		return "", err
	}
	if r.served {
		if url, err := p.GitHub().Find(ctx, r.proposal); err != nil || url == "" {
			return "", err
		}
	}
	address, err := p.pushAddress(ctx, r.remote)
	if err != nil {
		return "", err
	}
	tip, err := p.remoteTip(ctx, address, branch)
	if err == nil && tip != "" {
		_, err = p.fetchInto(ctx, address, "+"+heads+branch+":"+ref)
	}
	switch {
	case err != nil:
		return "", fault.Refused("could not fetch %s from %s: %s", branch, r.remote, reason(err))
	case tip == "":
		return "", nil
	}
	return p.Lookup(ctx, ref)
}

// AddToRequest adds work to the pull request that it sits on, as one commit that also takes in the base.
// It never replaces a commit: if the request or the base has moved, it returns ErrBaseMoved.
func (p Project) AddToRequest(ctx context.Context, l Landing, on loop.Foundation) (loop.Landing, error) {
	t, err := p.vettedTarget(ctx, l)
	if err != nil {
		return loop.Landing{}, err
	}
	if t.tip != l.Base {
		return loop.Landing{}, ErrBaseMoved
	}
	request := on.Request
	landed := loop.Landing{Way: l.Way, Branch: request.Branch, Commit: request.Tip, URL: request.URL, Unopened: request.Unopened, Added: true}
	if changes, err := p.Repo().Changes(ctx, on.Commit, l.Commit); err != nil || len(changes) == 0 {
		return landed, err
	}
	remote, err := p.branchRemote(ctx, t)
	if err != nil {
		return landed, err
	}
	if held, err := p.Contains(ctx, request.Tip, l.Base); err != nil {
		return landed, err
	} else if !held && !l.NoSquash {
		l.Merge = l.Base
	}
	l.Base = request.Tip
	landed.Commit, err = p.pushOnto(ctx, l, remote, loop.RemoteBranch{Repo: remote, Name: request.Branch})
	return landed, err
}
