package steps

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/token"
)

// applySeal has a step run under the loop's seal, as all do but the preparation.
func applySeal(j Job, s *step.Step) {
	s.Root = j.Goal.Start.Commit
	s.Seal = j.Goal.Seal
	s.Installs = j.Goal.Installs
}

// goalTurn fills in what every turn of a goal loop has.
func goalTurn(j Job, t *step.Turn) {
	t.Time = j.Spec.BuildTime.Std()
	t.Budget, _ = j.Spec.Left(j.Usage)
	t.Words = wordsOf(j.Loop)
}

// wordsOf returns the person's own part of a loop's prompts.
func wordsOf(l loop.Loop) (words []string) {
	// A child's goal quotes what the checks said, or a file of the project, so it is not the person's words.
	// That of a run's landing is the instructions of the run.
	if l.Parent == "" || l.Goal.Adopted() {
		words = []string{l.Spec.Text}
	}
	for _, note := range l.Goal.Notes {
		words = append(words, note.Text)
	}
	return words
}

// PreparationSubject is the message of the snapshot that a preparation leaves.
func PreparationSubject(l loop.Loop) string {
	return fmt.Sprintf("test(%s): prepare the checks", l.Slug)
}

func describePrepare(_ context.Context, j Job, s *step.Step) (err error) {
	goalTurn(j, s.Turn)
	s.Turn.Subject = PreparationSubject(j.Loop)
	s.Turn.Prompt, err = prompt.Prepare(j.Loop, false)
	return err
}

func describePlan(_ context.Context, j Job, s *step.Step) (err error) {
	applySeal(j, s)
	goalTurn(j, s.Turn)
	s.Turn.Prompt, err = prompt.Plan(j.Loop)
	return err
}

func describeBuild(ctx context.Context, j Job, s *step.Step) (err error) {
	t := s.Turn
	applySeal(j, s)
	goalTurn(j, t)
	t.Subject = fmt.Sprintf("chore(%s): iteration %d", j.Slug, j.ActiveStep.Number)
	t.NotesFile = step.ProgressFile
	t.Notes, err = j.Machine.Store.Document(ctx, j.ID, NotesDocument)
	if err != nil {
		return err
	}
	if j.ActiveStep.Number < j.Spec.MaxIterations {
		t.NextToken = j.Machine.Key.Mint(token.Claim{Role: spec.RoleBuild, Loop: j.ID, Step: j.NextStep(loop.StepBuild)})
	}
	list, err := describeList(ctx, j, s)
	if err != nil {
		return err
	}
	t.Prompt, err = prompt.BuildFor(j.Loop, list)
	return err
}

func describeBaseline(_ context.Context, j Job, s *step.Step) error {
	builds := j.State == loop.Running && !j.IsList() && !j.Goal.Adopted()
	goalRound(j, s, &step.Round{Checks: commandChecks(j), WarmUp: builds, MayReuse: !j.Spec.IfRed})
	return nil
}

func describeRebaseline(_ context.Context, j Job, s *step.Step) error {
	inDoubt := len(j.Goal.Where(loop.CheckCommand, loop.Failed)) > 0
	goalRound(j, s, &step.Round{Checks: commandChecks(j), MayReuse: !inDoubt})
	return nil
}

func describeChecks(_ context.Context, j Job, s *step.Step) error {
	goalRound(j, s, &step.Round{Checks: commandChecks(j)})
	return nil
}

func describeMeasure(_ context.Context, j Job, s *step.Step) error {
	measure := check.Check{
		Command: spec.Command{Run: j.Spec.Measure(), Timeout: j.Spec.CheckTimeout},
		Samples: j.ActiveStep.Samples,
		Pick:    j.Spec.Pick,
	}
	goalRound(j, s, &step.Round{Originals: true, Checks: []check.Check{measure}})
	return nil
}

// counted returns the checks in which a test that drops out is noticed.
func counted(l loop.Loop) (ids []int) {
	for _, c := range l.Goal.Commands() {
		if c.Baseline.Counted {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func commandChecks(j Job) (checks []check.Check) {
	for _, c := range j.Goal.Commands() {
		run := check.Check{ID: c.ID, Command: c.Command, PassedBefore: c.PassedBefore}
		run.Timeout = cmp.Or(run.Timeout, j.Spec.CheckTimeout)
		checks = append(checks, run)
	}
	return checks
}

// goalRound fills in what every round of a goal loop has.
func goalRound(j Job, s *step.Step, r *step.Round) {
	applySeal(j, s)
	r.Clean = j.ActiveStep.Clean
	s.Round = r
	// With nothing to check, only the baseline has a use for the setup: it tests it.
	if len(r.Checks) == 0 && j.ActiveStep.Kind != loop.StepBaseline {
		s.Setup = nil
		s.Installs = nil
	}
}
