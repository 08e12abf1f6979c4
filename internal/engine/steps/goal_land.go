package steps

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

// overNetwork has a step end as an outage if it could not reach the remote.
func overNetwork(run func(context.Context, Job) (loop.Event, error)) func(context.Context, Job) (loop.Event, error) {
	return func(ctx context.Context, j Job) (loop.Event, error) {
		event, err := run(ctx, j)
		if project.Unreachable(err) && ctx.Err() == nil {
			return j.Ended(loop.EndOutage, err), nil
		}
		return event, err
	}
}

// combine brings approved work up to date with its base.
func combine(ctx context.Context, j Job) (loop.Event, error) {
	g, event := j.Goal, loop.Combined{About: j.about()}
	p, err := j.project(ctx)
	if err != nil {
		return nil, err
	}
	if err := j.AwaitLandingTurn(ctx); err != nil {
		return nil, err
	}
	event.Base, err = p.Ready(ctx, landingOf(j))
	if gone, ok := errors.AsType[*fault.Error](err); ok && gone.Field == "from" {
		return nil, fault.Refused("the branch %s is gone",
			g.Origin.Branch).Then(next.Edit.To("Choose where the work lands").With("from", "BRANCH"))
	}
	onto := event.Base
	if err == nil && g.Adopted() {
		event.On, err = foundationFor(ctx, p, j, event.Base)
		onto = event.On.Commit
	}
	if err != nil || onto == g.Beneath() {
		return event, err
	}
	work, err := p.Combine(ctx, project.Combination{
		Commit: j.Commit, OldBase: g.Beneath(), Base: onto, Dirty: g.Origin.Dirty, Hidden: g.Seal.Hidden,
	})
	if err != nil {
		return nil, err
	}
	if len(work.HiddenConflicts) > 0 {
		return nil, fault.Refused("%s conflicts with the work in files that the agent cannot see (%s)",
			g.Origin.Branch, text.List(work.HiddenConflicts)).Then(next.Open.To("Make them agree in a checkout"),
			next.Recheck.To("Then run the checks"))
	}
	originals, err := p.Combine(ctx, project.Combination{
		Commit: g.Seal.Originals, OldBase: g.Beneath(), Base: onto, Dirty: g.Origin.Dirty, BaseWins: true,
	})
	if err != nil {
		return nil, err
	}
	event.Commit = work.Commit
	event.Tree = work.Tree
	event.Conflicts = work.Conflicts
	event.Originals = originals.Commit
	event.BaseTree, err = p.Repo().Tree(ctx, onto)
	if err != nil {
		return nil, err
	}
	if err := keepTicks(ctx, j, p, &event); err != nil {
		return nil, err
	}
	return event, Pin(ctx, p, j.Loop, event.Commit, originals.Commit)
}

// Pin keeps commits that no step's ref does from being collected.
func Pin(ctx context.Context, p project.Project, l loop.Loop, commits ...string) error {
	for _, commit := range commits {
		if err := p.SetRef(ctx, l.Refs()+"kept/"+commit, commit); err != nil {
			return err
		}
	}
	return nil
}

// land lands checked work.
func land(ctx context.Context, j Job) (loop.Event, error) {
	g := j.Goal
	if err := j.AwaitLandingTurn(ctx); err != nil {
		return nil, err
	}
	j.FlushBranch() // Or a late move would undo what the landing does to the branch.
	p, err := j.project(ctx)
	if err != nil {
		return nil, err
	}
	mask := secret.New(p.Env).Mask
	message, err := p.CommitMessage(ctx, workOf(j.Loop))
	if err != nil {
		return nil, err
	}
	request := landingOf(j)
	request.Message, request.Body = mask(message), mask(view.RequestBody(j.Loop))
	for _, c := range g.Checks {
		about := mask(fmt.Sprintf("%s (%s)", c.About, c.Kind))
		request.Checks = append(request.Checks, project.Check{Text: about, Passed: c.Status == loop.Passed})
	}
	var event loop.Landed
	if j.IsList() {
		event, err = landList(ctx, j, p, request)
	} else {
		event.Landing, err = landOrAdd(ctx, p, j, request)
	}
	if errors.Is(err, project.ErrBaseMoved) {
		return loop.Landed{About: j.about(), BaseMoved: true}, nil
	}
	if err != nil {
		return nil, fault.Refused("%s", mask(err.Error())).Then(fault.NextAfter(err)...)
	}
	event.About = j.about()
	return event, nil
}

// workOf describes approved work for its commit message.
func workOf(l loop.Loop) project.Work {
	g := l.Goal
	w := project.Work{Base: g.Beneath(), Commit: l.Commit, Goal: l.Spec.Text, Summary: view.Account(l), Message: g.Approval.Message}
	if halt := g.Approval.Unverified; halt != nil {
		w.Unverified = fmt.Sprintf("landed without passing its checks (%s)", halt.Reason)
	} else {
		w.Evidence = view.EvidenceTexts(l)
	}
	return w
}

// landingOf says what lands where. It has none of the words for the commit or the pull request.
func landingOf(j Job) project.Landing {
	g := j.Goal
	return project.Landing{
		Way:      g.Approval.Way,
		NoSquash: g.Approval.NoSquash,
		NoHooks:  g.Approval.Unattended,
		Onto:     g.Origin.Branch,
		Base:     g.Origin.Base,
		Commit:   j.Commit,
		Dirty:    g.Origin.Dirty,
		Branch:   j.Branch(),
		Refs:     j.Refs(),
		Checkout: j.Machine.Home.Checkout(j.ID),
		Scratch:  scratch(j),
	}
}

// scratch is the folder of a loop's workspaces, which no other loop's agent can read.
func scratch(j Job) string { return filepath.Dir(j.Machine.Workspaces.Folder(j.ID)) }

// cleanUpLanding removes what a landing left when its server died.
func cleanUpLanding(ctx context.Context, j Job) error {
	p, err := project.Find(ctx, j.Project)
	if err != nil {
		return err
	}
	return p.TidyLanding(project.Landing{Refs: j.Refs(), Scratch: scratch(j)})
}
