package ops

import (
	"context"

	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/view"
)

// Detail is all that there is to show of one loop.
type Detail struct {
	loop.View
	Spec     spec.Spec `json:"spec"`
	Revision int       `json:"revision"`
	// LastLine is the number of its latest event.
	LastLine int64 `json:"last_line"`

	// Hidden holds patterns, and Touched the locked files that were edited.
	Hidden  []string    `json:"hidden,omitempty"`
	Touched []string    `json:"touched,omitempty"`
	Change  loop.Change `json:"change,omitzero"`
	// LeansOn lists the edited locked files while the work's test changes wait for the person.
	LeansOn []string `json:"leans_on,omitempty"`
	// Builders lists who worked on each iteration.
	Builders []loop.Builder `json:"builders,omitempty"`
	// Failures is what failed in the last round.
	Failures []loop.CheckResult `json:"failures,omitempty"`
	Notes    []loop.Note        `json:"notes,omitempty"`
	// Progress is the agent's own notes file.
	Progress string        `json:"progress,omitempty"`
	Plan     string        `json:"plan,omitempty"`
	Summary  string        `json:"summary,omitempty"`
	Metric   *loop.Metric  `json:"metric,omitempty"`
	Landing  *loop.Landing `json:"landing,omitempty"`

	// Asked is the latest approval, and Lapsed why it did not hold, if the agent has had to change the work since.
	Asked  loop.Approval `json:"asked,omitzero"`
	Lapsed string        `json:"lapsed,omitempty"`

	// Run is the run that was asked for as NAME:N, or else the latest real one.
	Run *loop.Run `json:"run,omitempty"`
	// RunLanding is the goal loop that lands that run's changes, if there is one.
	RunLanding *loop.View `json:"run_landing,omitempty"`
}

// view is a loop's view, with what only the engine knows of it.
func (o *Ops) view(l loop.Loop) loop.View {
	if l.State != loop.Queued {
		v := view.Of(l)
		o.addTaskSteps(&v)
		return v
	}
	return view.Held(l, o.engine.Queue().Holds()[l.ID])
}

// Show returns a loop in full.
func (o *Ops) Show(ctx context.Context, ref Ref) (Detail, error) {
	h, number, err := o.findNumbered(ref)
	if err != nil {
		return Detail{}, err
	}
	l := h.Loop()
	d := Detail{View: o.view(l), Spec: l.Spec, Revision: l.Revision}
	d.LastLine, err = o.LastLine(ctx, l.ID)
	if err != nil {
		return d, err
	}
	if l.Scheduled != nil {
		d.Run, err = o.pickRun(ctx, l, number)
		if d.Run != nil {
			if landing, exists := o.landingOf(l, *d.Run); exists {
				d.RunLanding = new(o.view(landing))
			}
		}
		return d, err
	}
	g := l.Goal
	o.addTaskEvidence(&d.View)
	d.Hidden, d.Touched, d.Change, d.Notes = g.Seal.Hidden, g.Proof.Edited, g.Proof.Change, g.Notes
	d.Failures, d.Plan, d.Summary, d.Landing = g.Failure.Checks, g.Plan.Text, g.Summary, g.Landing
	if l.Reason == loop.ReasonTestsChanged {
		d.LeansOn = g.Proof.Edited
	}
	d.Asked, d.Lapsed = g.Asked, g.Lapsed
	d.Builders = g.Builders
	if g.Failure.Setup != nil {
		d.Failures = []loop.CheckResult{*g.Failure.Setup}
	}
	if g.Metric.Known {
		d.Metric = &g.Metric
	}
	if d.Change.Files == 0 && l.State == loop.Halted && l.Commit != g.Origin.Base {
		// Totals are a nicety: a project that has gone must not hide the rest.
		if diff, err := o.Diff(ctx, DiffQuery{Ref: Ref{Name: l.ID}}); err == nil {
			d.Change = diff.Change
		}
	}
	d.Progress, err = o.machine.Store.Document(ctx, l.ID, steps.NotesDocument)
	return d, err
}

// Resolve returns the id of the loop that a name means.
func (o *Ops) Resolve(ref Ref) (string, error) {
	h, err := o.find(ref)
	if err != nil {
		return "", err
	}
	return h.Loop().ID, nil
}

// LastLine returns the number of a loop's latest event.
func (o *Ops) LastLine(ctx context.Context, loopID string) (int64, error) {
	lines, err := o.machine.Store.LastEvents(ctx, loopID, 1)
	if len(lines) == 0 {
		return 0, err
	}
	return lines[0].Seq, err
}

// History is a loop's latest steps and lines, oldest first.
type History struct {
	Steps []loop.Record `json:"steps"`
	Lines []loop.Line   `json:"lines"`
}

const maxHistory = 1000

// History returns what a loop has done.
func (o *Ops) History(ctx context.Context, ref Ref) (h History, err error) {
	id, err := o.Resolve(ref)
	if err == nil {
		h.Steps, err = o.machine.Store.Steps(ctx, id, maxHistory)
	}
	if err == nil {
		h.Lines, err = o.machine.Store.LastEvents(ctx, id, maxHistory)
	}
	return h, err
}
