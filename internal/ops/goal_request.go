package ops

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
)

// requestGoal is the goal of a loop that was given only a pull request. The request's title will not do, since others write that.
func requestGoal(number int) string {
	return fmt.Sprintf("Get pull request %d ready to merge, and keep what it sets out to do.", number)
}

// describeRequest gives a loop for a pull request the name and the goal that the person left out.
func describeRequest(settings spec.Spec) spec.Spec {
	if settings.PR != nil && strings.TrimSpace(settings.Text) == "" {
		settings.Name = cmp.Or(strings.TrimSpace(settings.Name), fmt.Sprint("PR ", *settings.PR))
		settings.Text = requestGoal(*settings.PR)
	}
	return settings
}

// originOfRequest has a new loop follow the pull request that its settings name, and returns where that starts it.
func originOfRequest(ctx context.Context, p project.Project, l *loop.Loop, made *Created) (loop.Origin, error) {
	origin, following, err := steps.OriginOfRequest(ctx, p, *l)
	if err != nil {
		return origin, err
	}
	following.NoGoal = l.Spec.Text == requestGoal(*l.Spec.PR)
	l.Goal.FollowFrom(following)
	made.Remarks = append(made.Remarks, fmt.Sprintf("Fixes that pass the checks are pushed to %s, the branch of %s",
		following.Head.Name, following.URL))
	return origin, nil
}

// requestFree refuses a second loop for one pull request, since both would answer its comments.
func (o *Ops) requestFree(l loop.Loop) error {
	if l.Goal == nil || l.Goal.Following == nil {
		return nil
	}
	for _, other := range o.engine.Loops(func(other *loop.Loop) bool { return other.Goal != nil && other.State != loop.Done }) {
		if f := other.Goal.Following; f != nil && f.URL == l.Goal.Following.URL {
			return fault.Invalid("pr", "%s follows that pull request already", other.Slug).Then(next.Show.To("See how it stands").On(other.Slug))
		}
	}
	return nil
}
