package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/token"
)

// describe spells out the work that the rules ordered as a step for an executor.
func (e *Engine) describe(j job) (s step.Step, err error) {
	s = stepOn(j.Loop, j.stepID(), j.Work.Commit)
	s.Pool, s.Rejoin = j.Spec.Pool, j.rejoin
	if err := stillThere(j.Loop); err != nil {
		return s, err
	}
	// A step that is only being saved must not fail for want of an env_file.
	if s.Env, err = e.environment(j.Loop, j.lent); err != nil && !j.rejoin {
		return s, err
	}
	role := j.Work.Purpose.Role()
	s.Token = e.Key.Mint(token.Claim{Role: role, Loop: j.ID, Step: j.Work.ID})
	if role != "" {
		if s.Turn, err = e.turn(j, role); err != nil {
			return s, err
		}
	}
	// It goes on while the server stops, so that the step is saved as interrupted.
	ctx := context.WithoutCancel(e.ctx)
	if j.Scheduled != nil {
		err = e.describeRun(ctx, j, &s)
	} else {
		err = e.describeGoal(ctx, j, &s)
	}
	return s, err
}

// stepOn fills in what every step of a loop has.
func stepOn(l loop.Loop, id, commit string) step.Step {
	return step.Step{
		ID: id, Loop: l.ID, Project: l.Project, Commit: commit, Root: commit, Permission: l.Spec.Permission,
		Setup: l.Spec.Setup, SetupTime: l.Spec.CheckTimeout.Std(), Copy: l.Spec.Copy, Writable: l.Spec.Writable,
	}
}

func preparationSubject(l loop.Loop) string {
	return fmt.Sprintf("test(%s): prepare the checks", l.Slug)
}

// turn fills in what every agent's turn has.
func (e *Engine) turn(j job, role loop.Role) (*step.Turn, error) {
	settings := e.settings()
	t := &step.Turn{
		Role: role, Profile: j.Spec.ProfileFor(role), Number: j.Work.Number, Allow: j.Spec.Allow,
		AllowOverage: settings.AllowOverage, LimitPatterns: settings.LimitPatterns, Ref: j.Refs() + j.Work.ID,
	}
	if j.Spec.Silence != nil {
		t.Silence = j.Spec.Silence.Std()
	}
	var err error
	t.Profile.Agent, err = settings.Command(t.Profile.Agent)
	return t, err
}

func (e *Engine) describeGoal(ctx context.Context, j job, s *step.Step) (err error) {
	g, purpose := j.Goal, j.Work.Purpose
	if purpose != loop.ForPrepare {
		s.Root, s.Seal, s.Installs = g.Start.Commit, g.Seal, g.Installs
	}
	t := s.Turn
	if t == nil {
		s.Round, err = e.round(ctx, j)
		if len(s.Round.Checks) == 0 && purpose != loop.ForBaseline {
			s.Setup, s.Installs = nil, nil
		}
		return err
	}

	t.Time, t.Budget = j.Spec.BuildTime.Std(), e.budget(j.Spec, j.Usage)
	// A repair's goal quotes what the checks said.
	if j.Repairs == "" {
		t.Words = []string{j.Spec.Text}
	}
	for _, note := range g.Notes {
		t.Words = append(t.Words, note.Text)
	}
	switch purpose {
	case loop.ForBuild:
		t.NotesFile, t.Subject = step.ProgressFile, fmt.Sprintf("chore(%s): iteration %d", j.Slug, j.Work.Number)
		if t.Notes, err = e.Store.Document(ctx, j.ID, notesDocument); err != nil {
			return err
		}
		if j.Work.Number < j.Spec.MaxIterations {
			t.NextToken = e.Key.Mint(token.Claim{Role: loop.RoleBuild, Loop: j.ID, Step: j.NextStep(loop.ForBuild)})
		}
		t.Prompt, err = prompt.Build(j.Loop)
	case loop.ForPrepare:
		t.Subject = preparationSubject(j.Loop)
		t.Prompt, err = prompt.Prepare(j.Loop, false)
	case loop.ForPlan:
		t.Prompt, err = prompt.Plan(j.Loop)
	case loop.ForJudge:
		err = e.describeJudge(ctx, j, s)
	}
	return err
}

func (e *Engine) round(ctx context.Context, j job) (*step.Round, error) {
	purpose := j.Work.Purpose
	r := &step.Round{
		// An agent that finds nothing to mend may be failing on what an old round left.
		Clean:     purpose == loop.ForConfirm || namesTests(purpose) || j.Goal.Streaks.Stalls > 0,
		Originals: purpose == loop.ForOriginals || purpose == loop.ForMeasure,
		WarmUp:    purpose == loop.ForBaseline && j.State == loop.Running,
	}
	if purpose == loop.ForMeasure {
		measure := loop.Command{Run: j.Spec.Measure(), Timeout: j.Spec.CheckTimeout}
		r.Checks = []check.Check{{Command: measure, Samples: j.Work.Samples, Pick: j.Spec.Pick}}
		return r, nil
	}
	commands := j.Goal.Commands()
	if purpose == loop.ForRoster {
		commands = j.Goal.Reporting()
	}
	for _, c := range commands {
		run := check.Check{ID: c.ID, Command: c.Command, PassedBefore: c.PassedBefore}
		run.Timeout = cmp.Or(run.Timeout, j.Spec.CheckTimeout)
		if c.Command.Report != "" && !namesTests(purpose) {
			roster, err := e.Store.Document(ctx, j.ID, rosterDocument(c.ID))
			if err != nil {
				return r, err
			}
			run.Roster = strings.FieldsFunc(roster, func(c rune) bool { return c == 0 })
		}
		r.Checks = append(r.Checks, run)
	}
	return r, nil
}
