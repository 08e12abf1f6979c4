package loop

import (
	"reflect"
	"slices"
)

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
	if slices.Equal(spec.Check, old.Check) && slices.Equal(spec.Setup, old.Setup) && slices.Equal(spec.Copy, old.Copy) &&
		slices.Equal(spec.Lock, old.Lock) && slices.Equal(spec.Unlock, old.Unlock) && spec.CheckTimeout == old.CheckTimeout &&
		spec.Measure() == old.Measure() {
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

// Equal reports whether two specs say the same, taking an empty list for none.
func (s Spec) Equal(t Spec) bool { return reflect.DeepEqual(s.normal(), t.normal()) }

func (s Spec) normal() Spec {
	for _, list := range []*[]string{&s.Setup, &s.Copy, &s.Writable, &s.Allow, &s.Judge, &s.Manual, &s.Hide, &s.Lock, &s.Unlock} {
		if len(*list) == 0 {
			*list = nil
		}
	}
	if len(s.Check) == 0 {
		s.Check = nil
	}
	return s
}

// maxProposals bounds what an agent can put before the person at once.
const maxProposals = 3

func (m goalMove) propose(e Propose) error {
	g := m.g
	if err := needText("command", e.Command.Run, MaxCommand); err != nil {
		return err
	}
	if err := needText("about", e.Command.About, MaxCommand); err != nil {
		return err
	}
	c := Check{ID: g.LastCheck + 1, Kind: CheckCommand, About: e.Command.About, Status: Proposed, Command: e.Command}
	switch {
	case slices.ContainsFunc(g.Checks, func(old Check) bool { return old.identity() == c.identity() }):
		return Refused("that command is a check, or a proposal, already")
	case len(g.Where(CheckCommand, Proposed)) >= maxProposals:
		return Refused("%d proposals are waiting for the person already", maxProposals)
	}
	g.LastCheck, g.Checks = c.ID, append(g.Checks, c)
	m.say(Info, "The agent proposes check %s: %s", c.label(), c.Command.Run)
	return nil
}

func (m goalMove) decide(e Decide) error {
	g := m.g
	c, err := pick(e.Check, g.Where(CheckCommand, Proposed), "proposed")
	if err != nil {
		return err
	}
	if e.Accept {
		spec := m.Spec
		spec.Check = append(slices.Clone(spec.Check), c.Command)
		if err := spec.Validate(); err != nil {
			return err
		}
		m.adopt(spec)
		m.say(Info, "Check %s accepted%s", c.label(), m.by())
	} else {
		g.Checks = slices.DeleteFunc(g.Checks, func(other Check) bool { return other.ID == c.ID })
		m.say(Info, "Check %s rejected%s", c.label(), m.by())
	}
	if m.Reason == ReasonProposal && !g.has(CheckCommand, Proposed) {
		m.goOn()
	}
	return nil
}

// SameCast reports whether two specs ask the same of the same agents.
func (s Spec) SameCast(t Spec) bool {
	cast := func(s Spec) Spec {
		return Spec{
			Profile: s.Profile, JudgeAgent: s.JudgeAgent, PrepareAgent: s.PrepareAgent,
			Permission: s.Permission, Pool: s.Pool, Destination: s.Destination, MaxCost: s.MaxCost, MaxTokens: s.MaxTokens,
		}
	}
	return cast(s).Equal(cast(t)) && (len(s.Judge) > 0) == (len(t.Judge) > 0)
}
