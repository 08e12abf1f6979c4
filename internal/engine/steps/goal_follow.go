package steps

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/github"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/view"
)

// requestStep is a step on the pull request that a loop follows, which has just been read and is open.
type requestStep func(context.Context, Job, project.Project, *github.Request) (loop.Event, error)

// onRequest runs a step unless the request has ended, and tells the rules what kind of failure it met.
func onRequest(run requestStep) func(context.Context, Job) (loop.Event, error) {
	return func(ctx context.Context, j Job) (loop.Event, error) {
		p, err := j.project(ctx)
		if err != nil {
			return j.Ended(loop.EndSetup, err), nil
		}
		var event loop.Event
		r, err := p.GitHub().Request(ctx, j.Goal.Following.URL)
		if err == nil && r.State != loop.RequestOpen {
			event = loop.Polled{About: j.about(), Request: r.PullRequest}
		} else if err == nil {
			event, err = run(ctx, j, p, r)
		}
		if err == nil || ctx.Err() != nil {
			return event, err
		}
		result := requestFailure(err)
		result.Error = secret.New(p.Env).Mask(result.Error)
		return loop.Finished{About: j.about(), Result: result}, nil
	}
}

func requestFailure(err error) loop.Result {
	r := loop.Result{End: loop.EndFailed, Error: err.Error()}
	switch failure, fromGitHub := errors.AsType[*github.Error](err); {
	case errors.Is(err, errHiddenConflict):
		r.End = loop.EndSetup
	case !fromGitHub:
	case failure.SignedOut:
		r.End = loop.EndLogin
		r.Error = "gh is not signed in to GitHub; run gh auth login, or set GH_TOKEN in the env_file of config.yaml"
	case !failure.RetryAt.IsZero():
		r.End, r.ResetAt = loop.EndUsageLimit, failure.RetryAt
	case failure.Lasting:
		r.End = loop.EndSetup
	}
	return r
}

// poll reads all that the rules need of the request.
func poll(ctx context.Context, j Job, p project.Project, r *github.Request) (loop.Event, error) {
	for _, read := range []func(context.Context) error{r.ReadJobs, r.CompareWithBase, r.ReadDiscussion} {
		if err := read(ctx); err != nil {
			return nil, err
		}
	}
	if err := r.MarkWriters(ctx, j.Goal.Following.Unvetted(r.PullRequest)); err != nil {
		return nil, err
	}
	err := addLogs(ctx, j, p, r)
	return loop.Polled{About: j.about(), Request: r.PullRequest}, err
}

// addLogs gives each job that the agent is to look into the part of its log that matters. CI runs the hidden files too.
func addLogs(ctx context.Context, j Job, p project.Project, r *github.Request) error {
	chased := j.Goal.Following.ToChase(r.PullRequest)
	if len(chased) == 0 {
		return nil
	}
	hidden, err := step.HiddenLines(ctx, p, j.Commit, j.Goal.Seal)
	if err != nil {
		return err
	}
	for _, job := range chased {
		log, err := r.Log(ctx, job)
		if err != nil {
			return err
		}
		r.Jobs[slices.Index(r.Jobs, job)].Log = check.Runner{Env: p.Env, Hidden: hidden}.Extract(log)
	}
	return nil
}

// pushFix adds the work to the request's branch as one commit.
func pushFix(ctx context.Context, j Job, p project.Project, _ *github.Request) (loop.Event, error) {
	g, f := j.Goal, j.Goal.Following
	message, err := p.CommitMessage(ctx, project.Work{
		Base: f.Head.Tip, Commit: j.Commit, Goal: cmp.Or(f.Subject(), "Update the pull request"), Summary: g.Reply,
		Evidence: view.EvidenceTexts(j.Loop),
	})
	if err != nil {
		return nil, err
	}
	fix := project.Landing{
		Base: f.Head.Tip, Commit: j.Commit, Merge: f.Merge, Message: message, Branch: j.Branch(), Refs: j.Refs(), Scratch: scratch(j),
		// A hook would run code that nobody has read, outside the sandbox.
		NoHooks: true,
	}
	commit, err := p.PushOnto(ctx, fix, f.Head)
	if errors.Is(err, project.ErrBaseMoved) {
		err = nil
	}
	return loop.Pushed{About: j.about(), Commit: commit}, err
}

// answerComments posts the answers that are not there yet: an earlier try may have posted some.
func answerComments(ctx context.Context, j Job, p project.Project, r *github.Request) (loop.Event, error) {
	if err := r.ReadDiscussion(ctx); err != nil {
		return nil, err
	}
	unanswered := map[string]loop.Comment{}
	for _, thread := range r.Threads {
		for _, c := range thread.Comments {
			if !c.Answered {
				unanswered[c.ID] = c
			}
		}
	}
	event := loop.Answered{About: j.about()}
	for _, review := range j.Goal.Following.Fix.Reviews {
		ids := slices.DeleteFunc(slices.Clone(review.Open), func(id string) bool { return unanswered[id].ID == "" })
		if len(ids) == 0 {
			continue
		}
		words, outcome := j.Goal.AnswerTo(review)
		parts := text.Filled(project.Quotation(secret.New(p.Env).Mask(words)), "_Written by an agent, through Rondo. "+outcome+"_")
		if review.ID == "" {
			parts = slices.Insert(parts, 0, "In answer to "+unanswered[ids[0]].URL)
		}
		switch err := r.Answer(ctx, review.ID, ids, strings.Join(parts, "\n\n")); {
		case err == nil:
			event.Posted += len(ids)
		case requestFailure(err).End == loop.EndSetup: // As when the conversation is locked.
			event.Refusals = append(event.Refusals, err.Error())
		default:
			return nil, err
		}
	}
	return event, nil
}

// OriginOfRequest returns where a loop for an open pull request starts, and what it knows of that.
func OriginOfRequest(ctx context.Context, p project.Project, l loop.Loop) (origin loop.Origin, f *loop.Following, err error) {
	address, err := p.RequestURL(ctx, *l.Spec.PR)
	if err != nil {
		return origin, nil, err
	}
	r, err := p.GitHub().Request(ctx, address)
	switch {
	case err != nil:
		return origin, nil, fault.Refused("could not read %s: %s", address, requestFailure(err).Error)
	case r.State != loop.RequestOpen:
		return origin, nil, fault.Invalid("pr", "%s is %s already", r.URL, r.State)
	case !r.MayPush:
		return origin, nil, fault.Invalid("pr", "you cannot push to the branch of %s; ask its author to allow edits by maintainers", r.URL)
	}
	r.Head.Tip, err = p.FetchBranch(ctx, r.Head, l.Refs()+headRef)
	if err != nil {
		return origin, nil, err
	}
	origin = loop.Origin{Branch: p.BranchName(ctx, r.Base), Commit: r.Head.Tip}
	_, origin.Base, err = fetchBase(ctx, p, l, r.Base, r.Head.Tip)
	if err != nil {
		return origin, nil, err
	}
	origin.Tree, err = p.Repo().Tree(ctx, origin.Commit)
	return origin, loop.Follow(r.PullRequest, origin.Tree), err
}
