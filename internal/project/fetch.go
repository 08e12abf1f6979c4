package project

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/spec"
)

const fetchTime = 2 * time.Minute

// Tip is the commit to start from.
type Tip struct {
	Commit string
	// Stale says why the commit may be out of date. It is empty if the remote
	// answered, or if there is none.
	Stale string
	// Offline is set if the remote was out of reach, as opposed to refusing the fetch.
	Offline bool
}

// Unreachable reports whether a call to a remote failed for the network or the server, so that a later one may not.
func Unreachable(err error) bool { return err != nil && unreachable().MatchString(err.Error()) }

// unreachable matches how git, curl, ssh and gh report that. Their exit codes do not tell.
var unreachable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)could not resolve|unable to look up|(failed|unable) to connect|connect to host|timed out|` +
		`no answer within|connection (refused|reset)|(returned error:|HTTP) 5\d\d|error connecting to|dial tcp|TLS handshake timeout`)
})

// Fetch updates the project's copy of a source's remote branch and returns the
// tip to start from: the local one if it holds all that the remote has, and
// otherwise the remote's. A remote that cannot be reached is no error.
func (p Project) Fetch(ctx context.Context, from string) (Tip, error) {
	s, err := p.Resolve(ctx, from)
	if err != nil {
		return Tip{}, err
	}
	remote, err := p.remoteOf(ctx, s)
	if err != nil || remote == "" || s.Branch == "" {
		return Tip{Commit: s.Commit}, err
	}
	var tip Tip
	theirs, err := p.fetch(ctx, remote, s.Branch, fetchTime)
	if err != nil {
		tip.Stale = fmt.Sprintf("The last copy of %s is used, and may be stale: %v", s.Branch, err)
		tip.Offline = Unreachable(err)
		theirs, err = p.Lookup(ctx, remotes+remote+"/"+s.Branch)
		if err != nil {
			return Tip{}, err
		}
	} else if theirs == "" && s.Remote != "" {
		tip.Stale = fmt.Sprintf("The last copy of %s is used, and may be stale: %s no longer has that branch", s.Branch, remote)
	}
	tip.Commit, err = p.newer(ctx, s, theirs)
	return tip, err
}

// newer chooses between a source and the tip of its remote branch, if it has one.
func (p Project) newer(ctx context.Context, s Source, theirs string) (string, error) {
	if theirs == "" {
		return s.Commit, nil
	}
	if ahead, err := p.Contains(ctx, s.Commit, theirs); err != nil || ahead && s.Remote == "" {
		return s.Commit, err
	}
	return theirs, nil
}

// fetch returns the tip of a branch on a remote, or "" if it has no such branch.
func (p Project) fetch(ctx context.Context, remote, branch string, limit time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	failed := func(err error) error {
		if ctx.Err() != nil {
			return fault.Refused("could not fetch from %s: no answer within %s", remote, spec.Duration(limit))
		}
		return fault.Refused("could not fetch from %s: %s", remote, reason(err))
	}
	theirs, err := p.remoteTip(ctx, remote, branch)
	if err != nil {
		return "", failed(err)
	}
	tracking := remotes + remote + "/" + branch
	if have, err := p.Lookup(ctx, tracking); err != nil || theirs == "" || theirs == have {
		return theirs, err
	}
	_, err = p.fetchInto(ctx, remote, "+"+heads+branch+":"+tracking)
	if err == nil {
		return p.Lookup(ctx, tracking)
	}
	// A lock on the ref, another fetch's or a stale one, does not stop the objects arriving.
	if _, missing := p.Repo().Run(ctx, "rev-list", "--quiet", "--objects", theirs, "--not", "--all"); missing != nil {
		return "", failed(err)
	}
	return theirs, nil
}

func (p Project) remoteTip(ctx context.Context, remote, branch string) (string, error) {
	out, err := p.online().Run(ctx, "ls-remote", "--heads", "--", remote, heads+branch)
	for line := range strings.SplitSeq(out, "\n") {
		if commit, ref, _ := strings.Cut(line, "\t"); ref == heads+branch {
			return commit, err
		}
	}
	return "", err
}

// online returns the checkout for calls that reach a remote. They fail rather
// than ask for a password, at the terminal or in a window.
func (p Project) online() git.Repo {
	r := p.Repo()
	r.Tethered, r.Vars = true, []string{"GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never"}
	return r
}

// FetchBranches brings every remote's branches up to date, as far as the remotes answer.
func (p Project) FetchBranches(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	names, err := p.remoteNames(ctx)
	for _, remote := range names {
		_, _ = p.fetchInto(ctx, remote, "+"+heads+"*:"+remotes+remote+"/*")
	}
	return err
}

// fetchInto writes the refs that a refspec names and no others, whatever the config says.
func (p Project) fetchInto(ctx context.Context, remote, refspec string) (string, error) {
	return p.online().Run(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--no-recurse-submodules", "--refmap=", "--", remote, refspec)
}
