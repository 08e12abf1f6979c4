package steps

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/step"
)

// This file describes the two rounds that follow a green one: the original tests on the agent's code, and the
// agent's tests on the original code. Neither needs to run a test that is the same on both sides.

func describeOriginals(ctx context.Context, j Job, s *step.Step) error {
	doubts := j.Goal.Proof.Doubts
	checks := commandChecks(j)
	for i, c := range checks {
		checks[i].MayRunNoTests = true // All of its tests may be the agent's own.
		checks[i].PassedBefore = c.PassedBefore && (doubts == nil || !slices.Contains(doubts.Failed, c.ID))
	}
	goalRound(j, s, &step.Round{Checks: checks, Originals: true, Counted: counted(j.Loop)})
	switch {
	case j.ActiveStep.Before != nil:
		return useOriginalsOf(ctx, j, *j.ActiveStep.Before, s)
	case doubts == nil:
		return selectAffected(ctx, j, s.Round)
	}
	return nil
}

// selectAffected has a round run the tests that the edits to test files can matter to. It also runs each test that
// the work has made pass, which must not owe that to an edit elsewhere.
func selectAffected(ctx context.Context, j Job, r *step.Round) error {
	lists, err := testLists(ctx, j)
	if err != nil || len(lists.Work) == 0 {
		return err
	}
	places := map[string]bool{}
	for _, report := range slices.Concat(slices.Collect(maps.Values(lists.Baseline)), slices.Collect(maps.Values(lists.Work))) {
		for _, test := range report.Tests {
			// "node --test" takes any script in a test folder for one test, even a helper or a fixture.
			places[test.File] = places[test.File] || test.Name != path.Base(test.File)
		}
	}
	p, err := j.project(ctx)
	if err != nil {
		return err
	}
	affected, err := seal.Affected(ctx, p.Repo(), j.Commit, j.Goal.Seal, places)
	if err != nil || len(affected) == 0 {
		return err
	}
	r.Isolated = slices.Sorted(maps.Keys(affected))
	var tests []results.ID
	for _, file := range r.Isolated {
		tests = append(tests, affected[file]...)
	}
	for i, c := range r.Checks {
		if work, baseline := lists.Work[c.ID], lists.Baseline[c.ID]; work.ComparableInPart(baseline) {
			r.Checks[i].Only = results.PartOf(slices.Concat(tests, work.NewlyPassing(baseline)))
		}
	}
	return nil
}

func describeProof(ctx context.Context, j Job, s *step.Step) error {
	lists, err := testLists(ctx, j)
	proof := j.Goal.Proof
	checks := slices.DeleteFunc(commandChecks(j), func(c check.Check) bool { return !slices.Contains(proof.WithNewTests, c.ID) })
	for i, c := range checks {
		checks[i].PassedBefore = false // A failure is hoped for here, and is no reason to run it again.
		if added := lists.Work[c.ID].NewTests(lists.Baseline[c.ID]); proof.Doubts == nil || !proof.Doubts.Misled {
			checks[i].Only = results.PartOf(added)
		}
	}
	goalRound(j, s, &step.Round{Checks: checks, WithoutChange: true, Counted: counted(j.Loop)})
	return err
}

func testLists(ctx context.Context, j Job) (lists loop.TestLists, err error) {
	err = readDocument(ctx, j, j.ID, testsDocument, &lists)
	return lists, err
}
