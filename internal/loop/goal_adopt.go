package loop

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// A run's changes land through a goal loop that adopts them. It starts out approved, with the run's commit as its work,
// and is checked and landed like any other. No agent builds or judges in it until the person asks for that.

// Adoption is the work that a goal loop took over from a run of its parent.
type Adoption struct {
	Run int `json:"run"`
	// Commit is what the run left, and On what the work sits on now.
	Commit string     `json:"commit"`
	On     Foundation `json:"on"`
	// AsIs is set until the person lets an agent change the work.
	AsIs bool `json:"as_is,omitempty"`
	// AcceptTests is set from when the person accepts the run's test changes until the rounds have found them.
	AcceptTests bool `json:"accept_tests,omitempty"`
}

// Foundation is what a run's changes sit on: a commit of the source branch, with the loop's open pull request merged in if it has one.
type Foundation struct {
	Commit  string     `json:"commit"`
	Request OwnRequest `json:"request,omitzero"`
}

// OwnRequest is the pull request that holds the work of a scheduled loop's runs.
type OwnRequest struct {
	URL    string `json:"url"`
	Branch string `json:"branch"`
	// Tip is the commit that the branch was last seen at.
	Tip string `json:"tip"`
	// Unopened is set on a forge where only the person can open the request, at URL.
	Unopened bool `json:"unopened,omitempty"`
}

// Adopt is the first event of a goal loop that is to land a run's changes.
type Adopt struct {
	event
	Run     Run
	Tree    string
	Sealing Sealing
	Approve Approve
	// Unattended is set when no person has asked for it.
	Unattended bool
}

func (m goalTransition) adopt(e Adopt) error {
	g := m.g
	if m.State != Planning {
		return m.cannot("adopt a run in")
	}
	m.setState(Review, "", "") // The only state in which work can be approved.
	m.seal(e.Sealing)
	g.Adoption = Adoption{Run: e.Run.Number, Commit: e.Run.Commit, On: e.Run.Foundation(), AsIs: true}
	g.Reply = e.Run.Summary
	g.Seen = append(g.Seen, Visit{Tree: e.Tree})
	m.moveTo(e.Run.Commit, e.Tree)
	m.say(Info, "Took over the changes of run %d", e.Run.Number)
	if !e.Unattended {
		return m.approve(e.Approve)
	}
	g.Asked = Approval{Way: e.Approve.Way}
	g.Approval = &Approval{Way: e.Approve.Way, Unattended: true}
	m.carryOn()
	return nil
}

// Adopted reports whether the work began as a run's.
func (g *Goal) Adopted() bool { return g.Adoption.Run > 0 }

// Beneath returns the commit that the work is a change to.
func (g *Goal) Beneath() string { return cmp.Or(g.Adoption.On.Commit, g.Origin.Base) }

// WayOf returns how an approval lands the work. A run's changes go the way that was asked for before, unless it names another.
func (g *Goal) WayOf(e Approve) Way {
	if g.Adopted() {
		return cmp.Or(e.Way, g.Asked.Way, ByMerge)
	}
	return cmp.Or(e.Way, ByMerge)
}

// checkAdoptedWork follows the baseline, which ran on what lies beneath the work and so says nothing of it.
// The work may also call for other install steps.
func (g *Goal) checkAdoptedWork() {
	g.resetResults()
	g.forgetResults()
	g.Sealed = false
}

// acceptRunsTests applies a consent that the person gave before the rounds had found the test changes.
func (g *Goal) acceptRunsTests() {
	g.Accepted = g.Proof.Evidence.Changes
	g.Adoption.AcceptTests = false
}

// cannotLandAsIs is the halt that stands in for a build.
func (m goalTransition) cannotLandAsIs() Halt {
	g := m.g
	mend := next.Resume.To("Have the agent mend that")
	drop := next.Remove.To("Or drop the changes")
	if len(g.Conflicts) > 0 {
		detail := fmt.Sprintf("The changes of run %d conflict with newer work in %s.", g.Adoption.Run, text.List(g.Conflicts))
		return Halt{ReasonNeedsWork, detail, []next.Action{mend, drop}}
	}
	var failed []string
	if f := g.Failure.Setup; f != nil {
		failed = append(failed, "The setup step "+f.complaint())
	}
	for _, f := range g.Failure.Checks {
		failed = append(failed, f.complaint())
	}
	detail := fmt.Sprintf("The checks are worse with the changes of run %d. %s", g.Adoption.Run, strings.Join(failed, " "))
	return Halt{ReasonNeedsWork, strings.TrimSpace(detail), []next.Action{mend, drop}}
}

// allowBuilds makes an ordinary goal loop of one that holds a run's changes. What the agent makes of them needs a new approval.
func (m goalTransition) allowBuilds() {
	g := m.g
	if !g.Adoption.AsIs {
		return
	}
	g.Adoption.AsIs, g.Adoption.AcceptTests, g.Approval = false, false, nil
	g.Notes = append(g.Notes, Note{Text: "An earlier session has carried out the goal, and its changes are in this checkout. " +
		"Keep them, and mend what stops them from landing."})
}
