package project

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
)

// RequestURL returns the address of a pull request of the repository that the project's requests go to.
func (p Project) RequestURL(ctx context.Context, number int) (string, error) {
	main, err := p.MainBranch(ctx)
	if err != nil {
		return "", err
	}
	source, err := p.Resolve(ctx, main)
	if err != nil {
		return "", err
	}
	remote, err := p.requestRemote(ctx, source)
	if err != nil {
		return "", err
	}
	repo := p.hostedRepo(ctx, remote, "url")
	if repo.host == "" || !p.GitHub().Serves(ctx, repo.host) {
		return "", fault.Invalid("pr", "this project has no remote on a GitHub that gh is signed in to; add one, or run gh auth login")
	}
	return fmt.Sprintf("%s/pull/%d", repo.page(), number), nil
}

// remoteFor returns how git reaches a repository that is given as HOST/OWNER/NAME: by the name of a remote if
// one leads there, and otherwise by the address of a remote on that host, with the path changed.
func (p Project) remoteFor(ctx context.Context, repo string) (string, error) {
	all, err := p.remoteNames(ctx)
	if err != nil {
		return "", err
	}
	host, path, _ := strings.Cut(repo, "/")
	var derived string
	for _, remote := range all {
		fetched, pushed := p.hostedRepo(ctx, remote, "url"), p.hostedRepo(ctx, remote, "pushurl", "url")
		if strings.EqualFold(fetched.String(), repo) && pushed == fetched {
			return remote, nil
		}
		address, _ := p.config(ctx, "remote."+remote+".url")
		if at := strings.LastIndex(address, fetched.path); strings.EqualFold(fetched.host, host) && at >= 0 {
			derived = cmp.Or(derived, address[:at]+path+".git")
		}
	}
	if derived == "" {
		return "", fault.Refused("this project has no remote that leads to %s; add one with git remote add", cmp.Or(repo, "the deleted fork"))
	}
	return derived, nil
}

// FetchBranch fetches a branch of any repository on the project's forge into a ref under refs/rondo/, and returns its tip.
func (p Project) FetchBranch(ctx context.Context, b loop.RemoteBranch, ref string) (string, error) {
	remote, err := p.remoteFor(ctx, b.Repo)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	if _, err := p.fetchInto(ctx, remote, "+"+heads+b.Name+":"+ref); err != nil {
		return "", fault.Refused("could not fetch %s from %s: %s", b.Name, b.Repo, reason(err))
	}
	return p.Lookup(ctx, ref)
}

// BranchName returns the name by which the project knows a remote's branch, such as origin/main.
func (p Project) BranchName(ctx context.Context, b loop.RemoteBranch) string {
	remote, _ := p.remoteFor(ctx, b.Repo)
	if tip, _ := p.Lookup(ctx, remotes+remote+"/"+b.Name); tip != "" {
		return remote + "/" + b.Name
	}
	return b.Name
}

// MergeBase returns the latest commit that two others both hold.
func (p Project) MergeBase(ctx context.Context, a, b string) (string, error) {
	shared, err := answer(p.Repo().Run(ctx, "merge-base", a, b))
	if err == nil && shared == "" {
		err = fault.Refused("%.10s and %.10s share no history here; if this clone is shallow, run git fetch --unshallow", a, b)
	}
	return shared, err
}

// PushOnto adds one commit, with the tree of l.Commit, to a remote's branch whose tip is l.Base, and returns it. It returns
// ErrBaseMoved if the branch holds anything else, so it never replaces a commit. It is safe to call again.
func (p Project) PushOnto(ctx context.Context, l Landing, b loop.RemoteBranch) (string, error) {
	remote, err := p.remoteFor(ctx, b.Repo)
	if err != nil {
		return "", err
	}
	return p.pushOnto(ctx, l, remote, b)
}

func (p Project) pushOnto(ctx context.Context, l Landing, remote string, b loop.RemoteBranch) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, landTime)
	defer cancel()
	result, err := p.Lookup(ctx, l.record())
	if err == nil && result == "" {
		result, err = p.commitAsUser(ctx, l)
	}
	if err != nil {
		return "", err
	}
	if err := p.SetRef(ctx, l.record(), result); err != nil {
		return "", err
	}
	failure := p.push(ctx, remote, b.Name, l.Base, result)
	if failure == nil {
		return result, nil
	}
	switch tip, err := p.remoteTip(ctx, remote, b.Name); {
	case err != nil, tip == l.Base:
		// The remote may be an address, which can hold a password.
		return "", fault.Refused("%s", strings.Replace(failure.Error(), " to "+remote+":", " to "+b.Repo+":", 1))
	case tip == result: // The push arrived although its answer did not.
		return result, nil
	}
	return "", ErrBaseMoved
}

// Markdown rewrites anyone's Markdown so that, posted on a forge, it can only be read.
func Markdown(text string) string { return joinBlocks(blocksOf(text), block.markdown) }

// Quotation is Markdown for words that are posted under the person's login. Bots take orders from lines such as "/merge" or
// "atlantis apply", so no line starts with those words.
func Quotation(text string) string {
	text = Markdown(text)
	if text == "" {
		return ""
	}
	return "> " + strings.ReplaceAll(text, "\n", "\n> ")
}
