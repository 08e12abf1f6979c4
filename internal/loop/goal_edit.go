package loop

import "slices"

func (m goalMove) edit(spec Spec) error {
	if err := spec.Validate(); err != nil {
		return err
	}
	old := m.Spec
	old.Name = spec.Name
	switch {
	case spec.Kind != old.Kind:
		return Invalid("kind", "a %s loop stays one; make a new loop instead", old.Kind)
	case old.Equal(spec):
		m.adopt(spec)
		return nil
	case m.Work != nil:
		return Refused("%s is in the middle of a step; halt it after this step with `rondo pause %[1]s`, then edit it", m.Slug)
	case m.State == Done:
		return m.cannot("edit")
	}
	if err := m.fixed(spec); err != nil {
		return err
	}
	if m.State != Planning {
		if err := spec.Ready(); err != nil {
			return err
		}
	}
	m.adopt(spec)
	m.g.Approval = nil // It was given to the loop as it was.
	m.say(Info, "Edited")
	m.edited(old)
	return nil
}

// edited takes back whatever the loop was offering for a spec that it no longer has.
func (m goalMove) edited(old Spec) {
	g := m.g
	if g.Started && m.Spec.From != old.From {
		g.Origin.Branch, g.Start.Branch = m.Spec.From, m.Spec.From
		m.say(Info, "When it is approved, the work will be moved onto %s and checked there", m.Spec.From)
	}
	switch {
	case m.Reason == ReasonPlanApproval && m.Spec.Text != old.Text:
		g.Plan = Plan{}
		m.halt(ReasonPaused, "The goal has changed since the plan was written. Have a new one written with `rondo resume %s`.", m.Slug)
	case m.State != Review:
	case g.Proof.Originals && !g.has(CheckJudge, Pending) && !m.objected() && (g.Metric.Enough || !m.Spec.Measures()):
		g.LastError = ""
		m.become(Review, "", m.reviewDetail())
	default:
		m.halt(ReasonPaused, "The checks have changed since they passed. Run them with `rondo recheck %s`.", m.Slug)
	}
}

// fixed refuses changes to what the work so far depends on.
func (m goalMove) fixed(spec Spec) error {
	old, field := m.Spec, ""
	switch {
	case !m.g.Started && m.g.Origin.Pinned() && spec.From != old.From:
		return Invalid("from", "the loop has prepared or uncommitted work on top of %s; make a new loop to start elsewhere", old.From)
	case spec.Dirty != old.Dirty:
		return Invalid("dirty", "uncommitted changes are taken in when a loop is made; make a new loop instead")
	case !m.g.Started:
		return nil
	case !slices.Equal(spec.Hide, old.Hide):
		field = "hide"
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
	return Invalid(field, "this cannot change after the start; run `rondo start-over %s` first", m.Slug)
}

// adopt makes a spec the loop's own, and doubts whatever it puts in doubt.
func (m goalMove) adopt(spec Spec) {
	g, old := m.g, m.Spec
	m.Spec = spec
	m.Revision++
	g.reconcile(spec)
	if spec.Target != old.Target {
		g.Metric.Enough = m.reached()
	}
	if spec.SameRound(old) && slices.Equal(spec.Lock, old.Lock) && slices.Equal(spec.Unlock, old.Unlock) && spec.Measure() == old.Measure() {
		return
	}
	g.Sealed, g.Approval = false, nil
	// A baseline says something only of files that no agent has worked on.
	g.Baselined = g.Baselined && (g.Iteration > 0 || g.Tree != g.Origin.Tree || m.Work != nil)
	g.Relist = g.Relist || !slices.Equal(spec.Check, old.Check) || !slices.Equal(spec.Setup, old.Setup)
	g.doubt()
	g.forgetResults()
	if w := m.Work; w != nil && w.Purpose.Role() == "" {
		w.Stale = true
	}
}
