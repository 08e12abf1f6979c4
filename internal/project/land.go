package project

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// ErrBaseMoved says that the base is no longer the one that the work was
// checked with. Nothing has landed: combine, check and land again.
var ErrBaseMoved = errors.New("the base branch has moved")

// landTime leaves room for a hook that runs the tests.
const landTime = 30 * time.Minute

// Landing asks for checked work to be landed.
type Landing struct {
	Way loop.Way
	// Onto is the name of the loop's source, and Base the tip of it, as Ready
	// gave it, that Commit holds.
	Onto, Base string
	// Commit is what was checked. Exactly its tree lands.
	Commit string
	// Dirty is the commit, if any, in which it took in uncommitted changes. A file
	// that is still as it was then is in the work, and may be replaced.
	Dirty string
	// NoSquash keeps the iterations, behind a merge commit.
	NoSquash bool
	// Merge, if set, is a commit that the work has taken in, and becomes the second parent.
	Merge string
	// NoHooks is for work that no person has read. The hooks of a commit may run its code, outside any sandbox.
	NoHooks bool
	// Message is the commit's. Its first line is also a pull request's title.
	Message string
	// Series, if set, lands in place of one commit with that message. Its last tree is Commit's.
	Series []Piece
	// Body describes a pull request, in Markdown. It may quote anyone: nothing in it stays live.
	Body string
	// Checks are listed below it.
	Checks []Check
	// Checkout is the folder of the person's own checkout, which need not exist.
	Checkout string
	// Branch is the loop's own, rondo/NAME.
	Branch string
	// Refs is the loop's folder under refs/rondo/. What is about to land is
	// recorded there, so that a landing that was cut short can be repeated.
	Refs string
	// Scratch is the folder where the hooks get their checkout. That holds the
	// hidden files, so no agent must be able to read there.
	Scratch string
}

// target is where a way of landing leads, as it stands now.
type target struct {
	Source
	// remote has the branch to land on. It is empty unless the way publishes the work.
	remote string
	// current is what the branch to be moved holds; "" if it does not exist yet.
	current string
	// tip is the commit to land on.
	tip string
}

// Ready returns the commit that work must hold before it lands, or refuses if
// something of the person's stands in the way. Here l.Base is the base that the
// work holds so far.
func (p Project) Ready(ctx context.Context, l Landing) (tip string, err error) {
	t, err := p.vettedTarget(ctx, l)
	return t.tip, err
}

func (p Project) vettedTarget(ctx context.Context, l Landing) (target, error) {
	if err := p.refuseUncheckedEdits(ctx, l); err != nil {
		return target{}, err
	}
	t, err := p.target(ctx, l.Onto, l.Way)
	if err != nil || t.remote == "" {
		return t, err
	}
	return t, p.refuseUnpushed(ctx, l, t)
}

func (p Project) target(ctx context.Context, onto string, way loop.Way) (t target, err error) {
	t.Source, err = p.Resolve(ctx, onto)
	if err != nil {
		return t, err
	}
	t.tip = t.Commit
	switch {
	case way == loop.ByBranch:
		return t, nil
	case t.Branch == "":
		return t, fault.Refused("this loop started from a commit and not from a branch, so it has none to land on").Then(
			next.Approve.To("Leave it on its own branch").With("land", "branch"), next.Edit.To("Or give it one").With("from", "BRANCH"))
	case way == loop.ByMerge:
		// A local branch that is only behind the remote one catches up as it lands.
		t.current, err = p.Lookup(ctx, heads+t.Branch)
		if err != nil || t.current == "" {
			return t, err
		}
		behind, err := p.Contains(ctx, t.Commit, t.current)
		if !behind {
			t.tip = t.current
		}
		return t, err
	}
	choose := p.pushRemote
	if way == loop.ByPR {
		choose = p.requestRemote
	}
	t.remote, err = choose(ctx, t.Source)
	if err != nil {
		return t, err
	}
	if t.remote == "" {
		return t, fault.Refused("%s has no remote to push to; add one called origin", t.Branch).
			Then(next.Approve.To("Or merge it here").With("land", "merge"))
	}
	t.current, err = p.fetch(ctx, t.remote, t.Branch, fetchTime)
	if err != nil {
		return t, err
	}
	// The local branch may have commits that nobody has reviewed, so the work goes on the remote's.
	t.tip = cmp.Or(t.current, t.Commit)
	return t, nil
}

// Land lands checked work with the user's identity, hooks and signing. It is
// safe to call again with the same Landing, however the last call ended. The
// caller fills in who landed the result, and when.
func (p Project) Land(ctx context.Context, l Landing) (loop.Landing, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, landTime,
		fault.Refused("landing was stopped after %s; see whether a hook, a signing key or the remote is waiting for something",
			spec.Duration(landTime)))
	defer cancel()
	t, err := p.vettedTarget(ctx, l)
	if err != nil {
		return loop.Landing{}, err
	}
	result, arrived, err := p.result(ctx, l, t)
	if err != nil {
		return loop.Landing{}, err
	}
	landed := loop.Landing{Way: l.Way, Branch: t.Branch, Commit: result}
	switch {
	case arrived:
	case l.Way == loop.ByMerge:
		err = p.merge(ctx, l, t, result)
	case l.Way == loop.ByPush:
		err = p.pushBase(ctx, t, result)
	case l.Way == loop.ByPR:
		landed, err = p.pullRequest(ctx, l, t, result)
	case l.Way == loop.ByBranch:
		landed.Branch = l.Branch
		err = p.SetBranch(ctx, l.Branch, result)
	default:
		err = fmt.Errorf("land: no way called %q", l.Way)
	}
	if err != nil {
		return loop.Landing{}, err
	}
	return landed, nil
}

// result returns the commit that lands, and whether the base has it already.
func (p Project) result(ctx context.Context, l Landing, t target) (result string, arrived bool, err error) {
	record := l.record()
	result, err = p.Lookup(ctx, record)
	if err != nil {
		return "", false, err
	}
	if result != "" && t.current != "" {
		arrived, err = p.Contains(ctx, t.current, result)
		if err != nil || arrived {
			return result, arrived, err
		}
	}
	if t.tip != l.Base {
		return "", false, ErrBaseMoved
	}
	if result != "" {
		return result, false, nil
	}
	if held, err := p.Contains(ctx, l.Commit, l.Base); err != nil || !held {
		return "", false, cmp.Or(err, ErrBaseMoved)
	}
	result, err = p.commitAll(ctx, l)
	if err != nil || result == l.Base {
		return result, t.current == l.Base, err
	}
	return result, false, p.SetRef(ctx, record, result)
}

// record is the ref that keeps the commit which was made for just this landing.
func (l Landing) record() string {
	return fmt.Sprintf("%s%.8x", l.records(), sha256.Sum256(fmt.Append(nil, l.Commit, l.Base, l.NoSquash, l.Message, len(l.Series))))
}

func (l Landing) records() string { return strings.TrimSuffix(l.Refs, "/") + "/landing/" }
