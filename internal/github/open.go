package github

import (
	"context"
	"fmt"
	"strings"
)

// Proposal names the two ends of a pull request.
type Proposal struct {
	// Repo, as HOST/OWNER/NAME, gets the request. If it is empty, gh chooses.
	Repo, Base string
	// Owner has the repository that holds Branch, if that is known. Fork is set if it is not Repo.
	Owner, Branch string
	Fork          bool
}

func (p Proposal) where() []string {
	if p.Repo == "" {
		return []string{"--base=" + p.Base}
	}
	return []string{"--base=" + p.Base, "--repo=" + p.Repo}
}

// Find returns the address of the open pull request for a proposal, or "".
// The --head of `gh pr list` takes no owner, and matches that branch of every fork.
func (c CLI) Find(ctx context.Context, p Proposal) (string, error) {
	ours := ".isCrossRepository | not"
	if p.Owner != "" {
		ours = fmt.Sprintf(`.headRepositoryOwner.login // "" | ascii_downcase == %q`, strings.ToLower(p.Owner))
	}
	list := []string{"pr", "list", "--head=" + p.Branch, "--state=open", "--json=url,headRepositoryOwner,isCrossRepository",
		"--jq=map(select(" + ours + "))[0].url // empty"}
	return c.output(ctx, "", append(list, p.where()...)...)
}

// Open opens a pull request, and returns its address.
func (c CLI) Open(ctx context.Context, p Proposal, title, body string) (string, error) {
	head := p.Branch
	if p.Fork {
		head = p.Owner + ":" + p.Branch
	}
	create := []string{"pr", "create", "--head=" + head, "--title=" + title, "--body-file=-"}
	out, err := c.output(ctx, body, append(create, p.where()...)...)
	return out[strings.LastIndexByte(out, '\n')+1:], err
}
