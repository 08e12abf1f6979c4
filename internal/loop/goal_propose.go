package loop

import (
	"slices"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

// maxProposals bounds what an agent can put before the person at once.
const maxProposals = 3

func (m goalTransition) propose(e Propose) error {
	g := m.g
	if err := spec.NeedText("command", e.Command.Run, spec.MaxCommand); err != nil {
		return err
	}
	if err := spec.NeedText("about", e.Command.About, spec.MaxCommand); err != nil {
		return err
	}
	c := Check{ID: g.LastCheck + 1, Kind: CheckCommand, About: e.Command.About, Status: Proposed, Command: e.Command}
	switch {
	case slices.ContainsFunc(g.Checks, func(old Check) bool { return old.identity() == c.identity() }):
		return fault.Refused("that command is a check, or a proposal, already")
	case len(g.Where(CheckCommand, Proposed)) >= maxProposals:
		return fault.Refused("%d proposals are waiting for the person already", maxProposals)
	}
	g.LastCheck, g.Checks = c.ID, append(g.Checks, c)
	m.say(Info, "The agent proposes check %s: %s", c.label(), c.Command.Run)
	return nil
}

func (m goalTransition) decide(e Decide) error {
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
		m.replaceSpec(spec)
		m.say(Info, "Check %s accepted%s", c.label(), m.by())
	} else {
		g.Checks = slices.DeleteFunc(g.Checks, func(other Check) bool { return other.ID == c.ID })
		m.say(Info, "Check %s rejected%s", c.label(), m.by())
	}
	if m.Reason == ReasonProposal && !g.has(CheckCommand, Proposed) {
		m.carryOn()
	}
	return nil
}
