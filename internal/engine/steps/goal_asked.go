package steps

import (
	"context"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/step"
)

// AskedRound turns the job of a running build into that of a clean round on a snapshot of its work, and describes that round.
func (j Job) AskedRound(ctx context.Context, id string, snapshot loop.Result) (_ Job, s step.Step, err error) {
	build := j.StepID()
	j.ActiveStep = &loop.ActiveStep{ID: id, Kind: loop.StepRound, Number: j.ActiveStep.Number, Commit: snapshot.Commit, Clean: true}
	j.Goal = new(*j.Goal)
	j.Goal.Tree = snapshot.Tree
	if snapshot.NewLockfiles {
		p, err := j.project(ctx)
		if err != nil {
			return j, s, err
		}
		j.Goal.Installs, err = installsAt(ctx, p, j.Spec, snapshot.Commit)
		if err != nil {
			return j, s, err
		}
	}
	s, err = kinds[loop.StepRound].Describe(ctx, j)
	if err == nil {
		s.Round.AskedBy = build
	}
	return j, s, err
}

// Feedback returns what a builder is told of the round that it asked for.
func (j Job) Feedback(ctx context.Context, r loop.Result) (loop.Feedback, error) {
	if r.End != loop.EndFinished {
		return loop.Feedback{}, fault.Refused("the checks could not be run: %s", r.Error)
	}
	event := loop.Finished{About: j.about(), Result: r}
	if err := addTestLists(ctx, j, &event); err != nil {
		return loop.Feedback{}, err
	}
	return j.FeedbackOn(event), nil
}
