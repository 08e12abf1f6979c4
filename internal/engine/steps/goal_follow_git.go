package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/github"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/text"
)

// Where a request's two branches are fetched to, under the loop's refs.
const headRef, baseRef = "request/head", "request/base"

var errHiddenConflict = errors.New("resolve that on the pull request's branch yourself")

// catchUp takes in what others have pushed to the request. If nobody has, it merges in the base that the request conflicts with.
func catchUp(ctx context.Context, j Job, p project.Project, _ *github.Request) (loop.Event, error) {
	f := j.Goal.Following
	event := loop.CaughtUp{Combined: loop.Combined{About: j.about()}}
	head, err := p.FetchBranch(ctx, f.Head, j.Refs()+headRef)
	if err != nil || head == f.Head.Tip && !f.Conflicting {
		return event, err
	}
	base, shared, err := fetchBase(ctx, p, j.Loop, f.Base, head)
	switch {
	case err != nil:
	case head != f.Head.Tip:
		event.Head, event.Base = head, shared
		err = takeHead(ctx, j, p, &event)
	case base == shared:
		return event, nil // The head holds the base, so what the forge said is out of date.
	default:
		event.Base = base
		err = mergeBase(ctx, j, p, shared, &event)
	}
	if err != nil {
		return nil, err
	}
	event.BaseTree, err = p.Repo().Tree(ctx, event.Base)
	if err != nil {
		return nil, err
	}
	event.GoalTests, err = testsSince(ctx, p, loop.Origin{Base: shared, Commit: head})
	if err != nil {
		return nil, err
	}
	return event, Pin(ctx, p, j.Loop, event.Commit, event.Originals)
}

// fetchBase returns the tip of a request's base, and the latest commit of it that the head holds.
func fetchBase(ctx context.Context, p project.Project, l loop.Loop, base loop.RemoteBranch, head string) (tip, shared string, err error) {
	tip, err = p.FetchBranch(ctx, base, l.Refs()+baseRef)
	if err != nil {
		return "", "", err
	}
	shared, err = p.MergeBase(ctx, tip, head)
	return tip, shared, err
}

// takeHead moves the work onto the branch as others have left it, even if they rewrote it. Their
// commits win: a fix that does not combine with them cleanly is left behind, in the work's history.
func takeHead(ctx context.Context, j Job, p project.Project, event *loop.CaughtUp) (err error) {
	f := j.Goal.Following
	event.Originals = event.Head
	event.HeadTree, err = p.Repo().Tree(ctx, event.Head)
	if err != nil {
		return err
	}
	// The trees are the same if this is the loop's own push, whose answer was lost.
	if j.Goal.Tree != event.HeadTree {
		work, err := p.Combine(ctx, project.Combination{Commit: j.Commit, OldBase: f.Head.Tip, Base: event.Head})
		event.SetAside = len(work.Conflicts) > 0 || f.Merge != ""
		if err != nil || !event.SetAside {
			event.Commit, event.Tree = work.Commit, work.Tree
			return err
		}
	}
	event.Tree = event.HeadTree
	event.Commit, err = p.Repo().CommitTree(ctx, event.Tree, "chore: take the pull request as it is", j.Commit, event.Head)
	return err
}

func mergeBase(ctx context.Context, j Job, p project.Project, shared string, event *loop.CaughtUp) error {
	g := j.Goal
	work, err := p.Combine(ctx, project.Combination{Commit: j.Commit, OldBase: shared, Base: event.Base, Hidden: g.Seal.Hidden})
	if err != nil {
		return err
	}
	if len(work.HiddenConflicts) > 0 {
		return fmt.Errorf("%s conflicts with the pull request in files that the agent cannot see (%s); %w",
			g.Following.Base.Name, text.List(work.HiddenConflicts), errHiddenConflict)
	}
	originals, err := p.Combine(ctx, project.Combination{Commit: g.Seal.Originals, OldBase: shared, Base: event.Base, BaseWins: true})
	event.Commit, event.Tree, event.Conflicts = work.Commit, work.Tree, work.Conflicts
	event.Originals = originals.Commit
	return err
}

// ciPatterns matches the files that say what a CI service runs.
var ciPatterns = strings.Fields(`/.github/workflows/ /.github/actions/ /.circleci/ /.buildkite/ /.ci/ /.woodpecker* /.travis.yml /.drone.yml
	/.cirrus.yml /.gitlab-ci.yml *appveyor.yml azure-pipelines*.yml cloudbuild.y*ml buildspec.yml Jenkinsfile*`)

// changedCIFiles returns the files that CI relies on and that the work changes, other than by taking the base's version.
// It has none for work that the person approves before it is pushed.
func changedCIFiles(ctx context.Context, j Job, p project.Project) ([]string, error) {
	var parents, paths []string
	switch g := j.Goal; {
	case g.Following != nil:
		parents = text.Filled(g.Following.Head.Tip, g.Following.Merge)
	case g.Approval != nil && g.Approval.Unattended && g.Approval.Way == loop.ByPR:
		parents = []string{g.Beneath()}
	}
	for i, parent := range parents {
		changes, err := p.Repo().Changes(ctx, parent, j.Commit)
		if err != nil {
			return nil, err
		}
		changed, err := reliedOnByCI(ctx, j.Goal.Following, changes)
		if err != nil {
			return nil, err
		}
		paths = slices.DeleteFunc(changed, func(path string) bool { return i > 0 && !slices.Contains(paths, path) })
	}
	return paths, nil
}

// reliedOnByCI returns CI's own files among some changes. In a fix for a failed job it adds the tests that were
// there before, since those that an earlier fix pushed are not among the originals.
func reliedOnByCI(ctx context.Context, f *loop.Following, changes []git.Change) ([]string, error) {
	own, err := git.Match(ctx, ciPatterns, git.Paths(git.NewSides(changes)))
	if err != nil || f == nil || len(f.Fix.Jobs) == 0 {
		return own, err
	}
	tests, err := seal.LookLikeTests(ctx, git.Paths(slices.DeleteFunc(git.OldSides(changes), git.Entry.Removed)))
	return append(own, tests...), err
}
