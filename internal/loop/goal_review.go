package loop

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Way is how approved work lands.
type Way string

// The ways to land.
const (
	ByMerge  Way = "merge"
	ByPush   Way = "push"
	ByPR     Way = "pr"
	ByBranch Way = "branch"
)

// Ways lists the ways to land, the default first.
func Ways() []Way { return []Way{ByMerge, ByPush, ByPR, ByBranch} }

// Approval is a sign-off that has not landed yet.
type Approval struct {
	Way      Way    `json:"way"`
	NoSquash bool   `json:"no_squash,omitempty"`
	By       string `json:"by,omitempty"`
	// Combined is set once the work contains the tip of its base.
	Combined bool `json:"combined,omitempty"`
	// Races counts the times that the base moved again before the landing.
	Races int `json:"races,omitempty"`
}

// Landing records how work landed.
type Landing struct {
	Way    Way       `json:"way"`
	Branch string    `json:"branch"`
	Commit string    `json:"commit"`
	URL    string    `json:"url,omitempty"`
	By     string    `json:"by,omitempty"`
	At     time.Time `json:"at"`

	// Unopened is set if the person must open the pull request, at URL.
	Unopened bool `json:"unopened,omitempty"`
}

func (m goalMove) review() {
	g := m.g
	g.Pausing, g.CheckOnly, g.Question, g.LastError = false, false, "", ""
	m.become(Review, "", m.reviewDetail())
	m.say(Good, "Ready for review")
	m.do(Notify{Text: m.Detail})
}

func (m goalMove) reviewDetail() string {
	switch open := m.g.Where(CheckManual, Pending); {
	case len(open) > 0:
		return fmt.Sprintf("Needs your check: %s Tick it with `rondo tick %s %d`.", sentence(open[0].About), m.Slug, open[0].ID)
	case m.g.has(CheckJudge, Failed):
		return fmt.Sprintf("The self review still objects after %d tries. Decide with `rondo approve %[2]s` or `rondo send-back %[2]s TEXT`.", maxObjections, m.Slug)
	}
	return fmt.Sprintf("Every check passes. Read the change with `rondo diff %[1]s`, and land it with `rondo approve %[1]s`.", m.Slug)
}

func (m goalMove) tick(e Tick) error {
	c, err := pick(e.Check, m.g.Where(CheckManual, Pending, Passed), "manual")
	if err != nil {
		return err
	}
	if m.State != Review {
		return m.cannot("tick a check of")
	}
	status, verb := Passed, "ticked"
	if e.Off {
		status, verb = Pending, "unticked"
	}
	m.g.check(c.ID).Status, m.g.LastError = status, ""
	m.become(Review, "", m.reviewDetail())
	m.say(Info, "Check %s %s%s", c.label(), verb, m.by())
	return nil
}

func (m goalMove) approve(e Approve) error {
	g := m.g
	way := cmp.Or(e.Way, ByMerge)
	switch {
	case !slices.Contains(Ways(), way):
		return Invalid("land", "there is no way to land called %q", way).Among(names(Ways())...)
	case m.Reason == ReasonPlanApproval:
		g.Plan.Approved = true
		m.say(Info, "Plan approved%s", m.by())
	case m.Reason == ReasonProposal, m.State == Review && g.has(CheckManual, Pending):
		return &Error{Fault: FaultWaiting, Cause: "not approved. " + m.Detail}
	case m.State == Done:
		return Refused("%s has landed already. %s", m.Slug, m.Detail)
	case m.State != Review:
		return m.cannot("approve")
	default:
		g.Approval, g.LastError = &Approval{Way: way, NoSquash: e.NoSquash, By: m.in.By}, ""
		m.say(Info, "Approved%s", m.by())
	}
	m.goOn()
	return nil
}

func (m goalMove) sendBack(e SendBack) error {
	g := m.g
	if err := needText("text", e.Text, MaxNote); err != nil {
		return err
	}
	switch {
	case m.Reason == ReasonPlanApproval:
		g.Plan.Corrections = e.Text
		m.say(Info, "Plan sent back: %s", e.Text)
	case m.State == Review, m.State == Halted && g.Baselined:
		if err := m.note(Note{Text: e.Text, Question: g.Question}); err != nil {
			return err
		}
		g.Owed, g.Question, g.LastError, g.Approval, g.Plan.Objections = true, "", "", nil, 0
		m.allowOneMore()
	default:
		return m.cannot("send back")
	}
	m.goOn()
	return nil
}

// combined takes in the work as it is with the tip of its base, which must
// then pass everything again. The ticks stay: the person's work was to judge
// the change, and a clean combination has not altered it.
func (m goalMove) combined(e Combined) {
	g := m.g
	if w, r := m.settle(Result{End: EndFinished, Commit: e.Commit}); !m.ran(w, r) {
		return
	}
	g.Approval.Combined = true
	if e.Commit != "" {
		m.say(Info, "%s has moved; checking the work together with it", g.Origin.Branch)
		g.Origin.Base, g.Origin.Tree, g.Seal.Originals, g.Conflicts = e.Base, e.BaseTree, e.Originals, e.Conflicts
		g.Seen = append(g.Seen, Visit{Tree: e.Tree})
		m.moveTo(e.Commit, e.Tree)
		g.mark(CheckManual, Passed)
		g.Sealed, g.Relist = false, true
	}
	if len(g.Conflicts) > 0 {
		m.say(Bad, "Conflicts with %s in %s", g.Origin.Branch, List(g.Conflicts))
		g.Owed = true
		m.fallShort()
		return
	}
	m.advance()
}

// maxRaces bounds the chase of a base that moves faster than the checks run.
const maxRaces = 3

func (m goalMove) landed(e Landed) {
	g := m.g
	m.settle(Result{End: EndFinished, Commit: e.Landing.Commit})
	if e.BaseMoved {
		g.Approval.Combined = false
		if g.Approval.Races++; g.Approval.Races >= maxRaces {
			m.notLanded(g.Origin.Branch + " keeps moving; wait until it is quieter")
			return
		}
		m.advance()
		return
	}
	landing := e.Landing
	landing.Way, landing.By, landing.At = g.Approval.Way, g.Approval.By, m.in.At
	g.Landing, g.Approval, g.Pausing = &landing, nil, false
	m.become(Done, "", landing.String())
	if landing.Commit == g.Origin.Base {
		m.Detail = fmt.Sprintf("%s has all of this work already, so no commit was made.", g.Origin.Branch)
	}
	m.say(Good, "%s", m.Detail)
	m.do(Discard{})
}

// notLanded returns the loop to review, whose proof still stands.
func (m goalMove) notLanded(why string) {
	g := m.g
	g.Approval, g.LastError, g.Pausing = nil, why, false
	m.become(Review, "", fmt.Sprintf("It did not land: %s Then run `rondo approve %s` again.", sentence(why), m.Slug))
	m.say(Bad, "%s", m.Detail)
}

func (l Landing) String() string {
	switch l.Way {
	case ByPush:
		return fmt.Sprintf("Pushed to %s as %.10s.", l.Branch, l.Commit)
	case ByPR:
		if l.Unopened {
			return fmt.Sprintf("Pushed the branch %s. Open a request to merge it at %s", l.Branch, l.URL)
		}
		return "Opened a pull request: " + l.URL
	case ByBranch:
		return fmt.Sprintf("Left on the branch %s as %.10s.", l.Branch, l.Commit)
	}
	return fmt.Sprintf("Merged into %s as %.10s.", l.Branch, l.Commit)
}
