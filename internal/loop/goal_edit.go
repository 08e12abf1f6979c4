package loop

import (
	"cmp"
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

func (m goalTransition) edit(e Edit) error {
	spec := e.Spec
	if err := spec.Validate(); err != nil {
		return err
	}
	old := m.Spec
	old.Name = spec.Name
	switch {
	case spec.Kind != old.Kind:
		return fault.Invalid("kind", "a %s loop stays one; make a new loop instead", old.Kind)
	case old.Equal(spec):
		m.replaceSpec(spec)
		return nil
	case m.ActiveStep != nil, m.tasksBusy():
		return fault.Refused("%s is in the middle of a step", m.Slug).Then(next.Pause.To("To edit it, halt it after this step"))
	case m.State == Done:
		return m.cannot("edit")
	}
	if err := cmp.Or(m.keepsRequest(spec), m.checkFixedSettings(spec)); err != nil {
		return err
	}
	if m.State != Planning {
		if err := spec.Ready(); err != nil {
			return err
		}
	}
	if len(spec.Check) > 0 && !slices.Equal(spec.Check, old.Check) {
		m.g.TestCommand = "" // The person's own checks replace the one that was found.
	}
	m.replaceSpec(spec)
	m.g.Approval = nil // It was given to the loop as it was.
	m.say(Info, "Edited")
	if spec.Dirty != old.Dirty {
		m.startFrom(e.Origin)
		return nil
	}
	m.edited(old)
	return nil
}

// startFrom moves the loop's start, to take in or leave out uncommitted changes.
// Work that was done from the old start is put aside.
func (m goalTransition) startFrom(origin Origin) {
	spent, started := m.Usage, m.g.Started
	m.dropWork()
	m.Usage = spent
	m.g.Origin, m.g.Start = origin, origin
	switch {
	case started, m.State == Halted:
		m.halt(ReasonPaused, "It will start again from your files as they are now.", next.Resume.To("Go on"))
	case m.State == Planning:
		m.setState(Planning, "", "")
	}
}

// edited takes back whatever the loop was offering for a spec that it no longer has.
func (m goalTransition) edited(old spec.Spec) {
	g := m.g
	if g.Started && m.Spec.From != old.From {
		g.Origin.Branch, g.Start.Branch = m.Spec.From, m.Spec.From
		m.say(Info, "When it is approved, the work will be moved onto %s and checked there", m.Spec.From)
	}
	switch {
	case m.Reason == ReasonPlanApproval && m.Spec.Text != old.Text:
		g.Plan = Plan{}
		m.halt(ReasonPaused, "The goal has changed since the plan was written.", next.Resume.To("Have a new one written"))
	case m.Reason.WaitsForAgent() && !m.Spec.SameAgents(old):
		g.SetAside = nil
		m.carryOn()
	case m.State != Review:
	case g.Proof.Originals && !g.has(CheckJudge, Pending) && !m.objected() && (g.Metric.Enough || !m.Spec.Measures()):
		g.LastError = ""
		m.becomeReview()
	default:
		m.halt(ReasonPaused, "The checks have changed since they passed.", next.Recheck.To("Run them"))
	}
}

// checkFixedSettings refuses changes to what the work so far depends on.
func (m goalTransition) checkFixedSettings(spec spec.Spec) error {
	old, field := m.Spec, ""
	switch {
	case !m.g.Started && m.g.Origin.Pinned() && spec.From != old.From:
		return fault.Invalid("from", "the loop has prepared or uncommitted work on top of %s; make a new loop to start elsewhere", old.From)
	case spec.Dirty != old.Dirty && m.g.Start.Commit != cmp.Or(m.g.Start.Dirty, m.g.Start.Base):
		return fault.Invalid("dirty", "the loop's prepared tests were written without it; make a new loop instead")
	case !m.g.Started:
		return nil
	case !slices.Equal(spec.Hide, old.Hide):
		field = "hide"
	case spec.Tasks != old.Tasks:
		field = "tasks"
	case spec.Folder != old.Folder:
		field = "folder"
	case !m.g.Metric.Known:
		return nil // No number has been taken yet, so the command can still be mended.
	case spec.Minimize != old.Minimize:
		field = "minimize"
	case spec.Maximize != old.Maximize:
		field = "maximize"
	case spec.Pick != old.Pick:
		field = "pick"
	default:
		return nil
	}
	return fault.Invalid(field, "this cannot change after the start").Then(next.StartOver.To("First take the loop back"))
}

// replaceSpec makes a spec the loop's own, and doubts whatever it puts in doubt.
func (m goalTransition) replaceSpec(spec spec.Spec) {
	g, old := m.g, m.Spec
	m.Spec = spec
	m.Revision++
	if spec.Tasks != old.Tasks {
		g.List.Tasks = nil
	}
	if spec.Text != old.Text {
		g.forgetGoalVerdicts()
	}
	g.reconcile(spec)
	if spec.Target != old.Target {
		g.Metric.Enough = m.reached()
	}
	sameLocks := slices.Equal(spec.Lock, old.Lock) && slices.Equal(spec.Unlock, old.Unlock)
	if spec.SameRound(old) && sameLocks && spec.Measure() == old.Measure() && spec.AllowFailing == old.AllowFailing {
		return
	}
	g.Sealed, g.Approval = false, nil
	g.List.RoundOn = ""
	// A baseline says something only of files that no agent has worked on.
	g.Baselined = g.Baselined && (g.Iteration > 0 || g.Tree != g.Origin.Tree || m.ActiveStep != nil)
	sameFiles := slices.Equal(spec.Copy, old.Copy) && slices.Equal(spec.With, old.With)
	if !slices.Equal(spec.Setup, old.Setup) || !sameFiles || spec.NoSetup != old.NoSetup {
		g.staleBaselines()
	}
	g.resetResults()
	g.forgetResults()
	if w := m.ActiveStep; w != nil && w.Kind.Role() == "" {
		w.Stale = true
	}
}
