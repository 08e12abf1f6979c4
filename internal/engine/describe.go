package engine

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/check"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/seal"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/token"
)

// describe spells out the work that the rules ordered as a step for an executor.
func (e *Engine) describe(j job) (s step.Step, err error) {
	s = step.Step{
		ID: j.stepID(), Loop: j.ID, Project: j.Project, Pool: j.Spec.Pool, Commit: j.Work.Commit, Root: j.Work.Commit, Rejoin: j.rejoin,
		Permission: j.Spec.Permission, Setup: j.Spec.Setup, SetupTime: j.Spec.CheckTimeout.Std(), Copy: j.Spec.Copy, Writable: j.Spec.Writable,
	}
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

// budget is what a turn may spend under a loop's caps and the day's.
func (e *Engine) budget(spec loop.Spec, spent loop.Usage) loop.Usage {
	left, _ := spec.Left(spent)
	if day := e.dayLeft(time.Now()); day != nil && (left.CostUSD == 0 || *day < left.CostUSD) {
		const cent = 0.01 // Zero would mean no limit.
		left.CostUSD = max(*day, cent)
	}
	return left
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
		t.Subject = fmt.Sprintf("test(%s): prepare the checks", j.Slug)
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

// What a judge is sent is bounded; it can read the rest in its workspace.
const (
	judgeDiffBytes = 200 << 10
	judgeCommits   = 50
	judgeNotes     = 20_000
)

func (e *Engine) describeJudge(ctx context.Context, j job, s *step.Step) error {
	p, err := e.project(ctx, j.Loop, j.lent)
	if err != nil {
		return err
	}
	if s.Commit, err = seal.ForJudge(ctx, p.Repo(), j.Commit, j.Goal.Seal); err == nil && s.Commit != j.Commit {
		err = pin(ctx, p, j.Loop, s.Commit)
	}
	if err == nil {
		s.Turn.Prompt, err = e.judgePrompt(ctx, p, j)
	}
	return err
}

func (e *Engine) judgePrompt(ctx context.Context, p project.Project, j job) (string, error) {
	var diff, history strings.Builder
	cut, err := p.Patch(ctx, &diff, project.Diff{From: j.Goal.Origin.Base, To: j.Commit, Hidden: j.Goal.Seal.Hidden}, judgeDiffBytes)
	if err != nil {
		return "", err
	}
	if cut {
		diff.WriteString("\n[The diff is cut short here. Read the rest of the change in this folder.]")
	}
	commits, err := p.Log(ctx, j.Goal.Origin.Base, j.Commit, judgeCommits)
	if err != nil {
		return "", err
	}
	for _, c := range commits {
		history.WriteString(c.Subject + "\n")
	}
	notes, err := e.Store.Document(ctx, j.ID, notesDocument)
	if err != nil {
		return "", err
	}
	return prompt.Judge(j.Loop, prompt.Evidence{Diff: diff.String(), History: history.String(), Progress: loop.Clip(notes, judgeNotes)})
}

// finished makes the event for a step's result, with what only the project can say of it.
func (e *Engine) finished(j job, r loop.Result) loop.Event {
	event := loop.Finished{About: j.about(), Result: r}
	conflicted := j.Work.Purpose == loop.ForBuild && len(j.Goal.Conflicts) > 0 && r.Commit != ""
	if !conflicted && j.Work.Purpose != loop.ForOriginals {
		return event
	}
	ctx := context.WithoutCancel(e.ctx)
	p, err := e.project(ctx, j.Loop, j.lent)
	if err == nil && conflicted {
		event.Conflicts, err = p.Unresolved(ctx, r.Commit, j.Goal.Conflicts)
	} else if err == nil {
		var files []project.FileChange
		files, err = p.Stat(ctx, project.Diff{From: j.Goal.Origin.Base, To: j.Commit})
		event.Change = new(project.Totals(files))
	}
	if err != nil {
		event.Conflicts, event.Result.End, event.Result.Error = j.Goal.Conflicts, loop.EndSetup, err.Error()
	}
	return event
}

const notesDocument = "notes"

func rosterDocument(check int) string { return "roster-" + strconv.Itoa(check) }

// namesTests reports whether a round makes the rosters. None that has the
// agent's work does: it would hold the agent to its own tests, or to none.
func namesTests(p loop.Purpose) bool { return p == loop.ForBaseline || p == loop.ForRoster }

// keepDocuments stores the large parts of a goal loop's result.
func keepDocuments(tx *store.Tx, l loop.Loop, p loop.Purpose, r loop.Result) {
	if r.Notes != nil {
		tx.PutDocument(l.ID, notesDocument, *r.Notes)
	}
	for _, c := range r.Checks {
		if namesTests(p) {
			tx.PutDocument(l.ID, rosterDocument(c.ID), strings.Join(c.Tests, "\x00"))
		}
	}
}
