package steps

import (
	"context"
	"errors"
	"fmt"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/text"
)

// handOver starts the loop that checks a run's changes and lands them.
func handOver(ctx context.Context, j Job) (loop.Event, error) {
	child, err := j.Spawner.LandRun(ctx, j.Loop, j.Scheduled.ActiveRun.Run)
	if err != nil {
		return nil, fmt.Errorf("its changes are saved, but could not be sent on to land: %w", err)
	}
	return loop.ChildStarted{About: j.about(), Child: child}, nil
}

// errConflict says that an open pull request cannot be merged with its base.
var errConflict = errors.New("conflicts")

// withRequest merges a pull request into a commit of its base. One that adds nothing to it is left out.
func withRequest(ctx context.Context, p project.Project, base string, request loop.OwnRequest) (loop.Foundation, error) {
	plain := loop.Foundation{Commit: base}
	if request.Tip == "" {
		return plain, nil
	}
	shared, err := p.MergeBase(ctx, base, request.Tip)
	if err != nil || shared == request.Tip {
		return plain, err
	}
	merged, err := p.Combine(ctx, project.Combination{Commit: base, OldBase: shared, Base: request.Tip})
	if err != nil {
		return plain, err
	}
	if len(merged.Conflicts) > 0 {
		return plain, fmt.Errorf("the open pull request %s %w with its base in %s", request.URL, errConflict, text.List(merged.Conflicts))
	}
	if tree, err := p.Repo().Tree(ctx, base); err != nil || tree == merged.Tree {
		return plain, err
	}
	return loop.Foundation{Commit: merged.Commit, Request: request}, nil
}

// addOpenRequest has a run begin with the changes of the loop's open pull request, so that it adds to them.
// What stands in the way does not fail the run, which may have nothing to land.
func addOpenRequest(ctx context.Context, p project.Project, j Job, event *loop.Fetched) error {
	request := j.Scheduled.Request
	if request.URL == "" {
		return nil
	}
	remark := func(format string, err error) {
		event.Remarks = append(event.Remarks, secret.New(p.Env).Mask(fmt.Sprintf(format, err)))
	}
	tip, err := p.OpenRequestTip(ctx, j.Spec.From, request.Branch, j.Refs()+"request")
	switch {
	case err != nil:
		remark("The pull request is taken to be as it was last seen: %v", err)
	case tip == "":
		event.RequestClosed = true
		return nil
	default:
		request.Tip = tip
	}
	on, err := withRequest(ctx, p, event.News.To, request)
	if err != nil {
		remark("This run begins without the changes of earlier runs, since %v.", err)
		return ctx.Err()
	}
	if on.Request.URL == "" {
		event.RequestClosed = true // The branch has all that the request holds.
		return nil
	}
	event.On = on
	return p.SetRef(ctx, j.RunRefs(j.ActiveStep.Number)+"foundation", on.Commit)
}

// foundationFor returns what a run's changes must sit on in order to land: the base, and if they go into
// the open pull request of the run's loop, that too.
func foundationFor(ctx context.Context, p project.Project, j Job, base string) (loop.Foundation, error) {
	g := j.Goal
	request, err := openRequestOf(ctx, p, j)
	if err != nil {
		return loop.Foundation{}, err
	}
	if base == g.Origin.Base && request == g.Adoption.On.Request {
		return g.Adoption.On, nil
	}
	on, err := withRequest(ctx, p, base, request)
	if errors.Is(err, errConflict) {
		return on, fault.Refused("%v; resolve that, or close the request", err)
	}
	return on, err
}

// openRequestOf returns the pull request that a run's changes would be added to, as it is now. It is zero if there is none.
func openRequestOf(ctx context.Context, p project.Project, j Job) (loop.OwnRequest, error) {
	parent, exists := j.Spawner.Loop(j.Parent)
	if !exists || j.Goal.Approval.Way != loop.ByPR || parent.Scheduled.Request.URL == "" {
		return loop.OwnRequest{}, nil
	}
	request := parent.Scheduled.Request
	tip, err := p.OpenRequestTip(ctx, j.Goal.Origin.Branch, request.Branch, j.Refs()+"request")
	if err != nil || tip == "" {
		return loop.OwnRequest{}, err
	}
	request.Tip = tip
	return request, nil
}

// landOrAdd lands work, unless it is a run's and was checked with an open pull request. Then it is added to that.
func landOrAdd(ctx context.Context, p project.Project, j Job, l project.Landing) (loop.Landing, error) {
	on := j.Goal.Adoption.On
	if on.Request.URL == "" {
		return p.Land(ctx, l)
	}
	if now, err := openRequestOf(ctx, p, j); err != nil {
		return loop.Landing{}, err
	} else if now != on.Request {
		return loop.Landing{}, project.ErrBaseMoved
	}
	return p.AddToRequest(ctx, l, on)
}

// SealRun works out how the loop that adopts a run's changes is sealed: at what the run began on.
func SealRun(ctx context.Context, p project.Project, l loop.Loop, run loop.Run) (loop.Sealing, error) {
	origin := loop.Origin{Branch: l.Spec.From, Base: run.Base, Commit: run.Foundation().Commit}
	var err error
	origin.Tree, err = p.Repo().Tree(ctx, origin.Commit)
	if err != nil {
		return loop.Sealing{}, err
	}
	plan, err := PlanSeal(ctx, p, l, origin)
	return plan.Sealing, err
}
