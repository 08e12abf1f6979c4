package github

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/loop"
)

// Ref names a pull request.
type Ref struct {
	Host, Owner, Name string
	Number            int
}

var requestAddress = regexp.MustCompile(`^https?://([^/]+)/([\w.-]+)/([\w.-]+)/pull/(\d{1,9})$`)

// ParseURL reads the address of a pull request's page.
func ParseURL(address string) (Ref, error) {
	m := requestAddress.FindStringSubmatch(address)
	if m == nil {
		return Ref{}, &Error{cause: fmt.Errorf("%q is not the address of a pull request on GitHub", address), Lasting: true}
	}
	number, err := strconv.Atoi(m[4])
	return Ref{Host: m[1], Owner: m[2], Name: m[3], Number: number}, err
}

func (r Ref) variables() variables { return variables{Owner: r.Owner, Name: r.Name, Number: r.Number} }

// path is that of a REST resource of the request's repository.
func (r Ref) path(rest string) string { return "repos/" + r.Owner + "/" + r.Name + "/" + rest }

// Request is a pull request as GitHub had it when it was read. Its methods read the rest.
type Request struct {
	loop.PullRequest
	cli CLI
	ref Ref
	id  string
	// writer is set if the person can push to the repository that gets the request.
	writer bool
}

type object struct{ OID string }

// permission is what the person may do in a repository. It is empty for an app's token.
type permission string

func (p permission) writes() bool { return p == "ADMIN" || p == "MAINTAIN" || p == "WRITE" || p == "" }

type requestNode struct {
	ID, URL, State                              string
	Mergeable, MergeStateStatus, ReviewDecision string
	IsDraft, MaintainerCanModify                bool
	MergeCommit                                 object
	HeadRefName, HeadRefOID, BaseRefName        string
	HeadRepository                              *struct {
		NameWithOwner    string
		ViewerPermission permission
	}
	// BaseRef has the branch's tip. The request's baseRefOid is only the tip as it was at the last push.
	BaseRef struct{ Target object }
}

// Request reads the pull request at an address, without its jobs and its discussion.
func (c CLI) Request(ctx context.Context, address string) (*Request, error) {
	ref, err := ParseURL(address)
	if err != nil {
		return nil, err
	}
	data, err := query[struct {
		Repository struct {
			ViewerPermission permission
			PullRequest      requestNode
		}
	}](ctx, c, ref.Host, "request", ref.variables())
	if err != nil {
		return nil, err
	}
	n := data.Repository.PullRequest
	if n.ID == "" {
		return nil, fmt.Errorf("GitHub's answer says nothing of %s", address)
	}
	r := &Request{cli: c, ref: ref, id: n.ID, writer: data.Repository.ViewerPermission.writes()}
	r.PullRequest = loop.PullRequest{
		Number:           ref.Number,
		URL:              n.URL,
		State:            loop.RequestState(strings.ToLower(n.State)),
		Head:             loop.RemoteBranch{Name: n.HeadRefName, Tip: n.HeadRefOID},
		Base:             loop.RemoteBranch{Repo: ref.Host + "/" + ref.Owner + "/" + ref.Name, Name: n.BaseRefName, Tip: n.BaseRef.Target.OID},
		MergedAs:         n.MergeCommit.OID,
		Conflicts:        n.Mergeable == "CONFLICTING",
		ConflictsUnknown: n.Mergeable == "UNKNOWN",
		Gate:             n.gate(),
	}
	if head := n.HeadRepository; head != nil {
		r.Head.Repo = ref.Host + "/" + head.NameWithOwner
		r.MayPush = head.ViewerPermission.writes() || n.MaintainerCanModify && r.writer
	}
	return r, nil
}

func (n requestNode) gate() loop.MergeGate {
	switch {
	case n.IsDraft:
		return loop.GateDraft
	case n.ReviewDecision == "CHANGES_REQUESTED":
		return loop.GateChangesRequested
	case n.ReviewDecision == "REVIEW_REQUIRED":
		return loop.GateReview
	case n.MergeStateStatus == "BEHIND":
		return loop.GateBehind
	case n.MergeStateStatus == "BLOCKED":
		return loop.GateRules
	}
	return ""
}
