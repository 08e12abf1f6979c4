package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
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
	if !p.servedByGH(ctx, base) {
		landed.URL = base.page()
		landed.Unopened = true
		return landed, p.pushBranch(ctx, l, remote, result)
	}

	// Asking first also shows, before anything is pushed, that gh is signed in.
	where := []string{"--base=" + t.Branch}
	if base.host != "" {
		where = append(where, "--repo="+base.String())
	}
	landed.URL, err = p.openRequest(ctx, where, head.owner(), l.Branch)
	if err != nil {
		return landed, err
	}
	if err := p.pushBranch(ctx, l, remote, result); err != nil || landed.URL != "" {
		return landed, err
	}
	label := l.Branch
	if head.owner() != "" && head != base {
		label = head.owner() + ":" + l.Branch
	}
	title, _, _ := strings.Cut(strings.TrimSpace(l.Message), "\n")
	create := []string{"pr", "create", "--head=" + label, "--title=" + oneLine(title), "--body-file=-"}
	out, err := p.gh(ctx, l.requestBody(), append(create, where...)...)
	landed.URL = out[strings.LastIndexByte(out, '\n')+1:]
	return landed, err
}

// openRequest returns the address of the open pull request for an owner's branch, or "".
// The --head of `gh pr list` takes no owner, and matches that branch of every fork.
func (p Project) openRequest(ctx context.Context, where []string, owner, branch string) (string, error) {
	ours := ".isCrossRepository | not"
	if owner != "" {
		ours = fmt.Sprintf(`.headRepositoryOwner.login // "" | ascii_downcase == %q`, strings.ToLower(owner))
	}
	list := []string{"pr", "list", "--head=" + branch, "--state=open", "--json=url,headRepositoryOwner,isCrossRepository",
		"--jq=map(select(" + ours + "))[0].url // empty"}
	return p.gh(ctx, "", append(list, where...)...)
}

func (l Landing) requestBody() string {
	body := joinBlocks(blocksOf(l.Body), block.markdown)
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
