package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
)

// ChildLanding is what a scheduled loop knows of the child that lands one run's changes.
type ChildLanding struct {
	Run int `json:"run"`
	// Detail says how the child ended, or what it waits for.
	Detail string `json:"detail,omitempty"`
	// Request is the pull request that it opened or added to.
	Request OwnRequest `json:"request,omitzero"`
}

func (l Loop) asLanding() ChildLanding {
	if l.Goal == nil || !l.Goal.Adopted() {
		return ChildLanding{}
	}
	c := ChildLanding{Run: l.Goal.Adoption.Run, Detail: l.Detail}
	if landed := l.Goal.Landing; landed != nil && landed.URL != "" {
		c.Request = OwnRequest{URL: landed.URL, Branch: landed.Branch, Tip: landed.Commit, Unopened: landed.Unopened}
	}
	return c
}

// Foundation returns what the run's agent began on.
func (r Run) Foundation() Foundation { return Foundation{cmp.Or(r.On.Commit, r.Base), r.On.Request} }

// Changed reports whether the run left changes.
func (r Run) Changed() bool { return r.Commit != "" && r.Commit != r.Foundation().Commit }

// RunName is how a command names one run of the loop.
func (l Loop) RunName(number int) string { return l.Slug + ":" + strconv.Itoa(number) }

// MayLand says why a run has nothing that can land, if it has not.
func (l Loop) MayLand(r Run) error {
	switch {
	case l.Spec.Guards():
		return fault.Refused("%s is a guard, whose runs change nothing; its repairs are loops of their own", l.Slug).
			Then(next.List.To("List them"))
	case r.Status == RunRunning:
		return fault.Refused("run %d of %s has not ended", r.Number, l.Slug).Then(next.Wait.To("Follow it").On(l.Slug))
	case !r.Changed():
		return fault.Refused("run %d of %s changed no file, so there is nothing to land", r.Number, l.Slug).
			Then(next.Runs.To("List the others").On(l.Slug))
	}
	return nil
}

// OpenLandings returns the children that hold a run's changes which have not landed yet.
func (l Loop) OpenLandings() []Child {
	return slices.DeleteFunc(slices.Clone(l.Children), func(c Child) bool { return c.Landing.Run == 0 || !c.Open() })
}

// maxOpenLandings keeps a loop that nobody looks at from piling up loops that wait for the person.
const maxOpenLandings = 3

// completed ends a run whose agent finished, once its changes are on their way if the loop lands them.
func (m scheduledTransition) completed() {
	p := m.s.ActiveRun
	switch waiting := len(m.OpenLandings()); {
	case p.Spec.Land == "" || !p.Changed() || p.Outcome == OutcomeFailed:
		m.end(RunCompleted)
	case waiting >= maxOpenLandings:
		why := fmt.Sprintf("The changes of %d earlier runs wait for you, so these were not landed.", waiting)
		m.remark(why)
		m.alert(AlertAttention, p.Number, fmt.Sprintf("Run %d did not land", p.Number), why,
			next.List.To("See which"), next.Approve.To("Or land these").On(m.RunName(p.Number)))
		m.end(RunCompleted)
	default:
		m.step(StepHandOver, "")
	}
}

// handedOver ends a run whose changes a child has adopted.
func (m scheduledTransition) handedOver(e ChildStarted) {
	if _, r := m.endStep(Result{End: EndFinished}); r.End != EndFinished {
		m.cutShort(r)
		return
	}
	m.say(Info, "Checking its changes in the loop %s", e.Child.Slug)
	m.end(RunCompleted)
}

// landingChanged notes how the landing of a run's changes stands. A child that needs the person tells them itself.
func (m scheduledTransition) landingChanged(c Child) {
	if request := c.Landing.Request; request.URL != "" {
		m.s.Request = request
	}
	switch {
	case c.Removed || !c.AtRest:
	case c.State == Done:
		m.say(Good, "Run %d: %s", c.Landing.Run, c.Landing.Detail)
	default:
		m.say(Warn, "The changes of run %d wait for you in %s", c.Landing.Run, c.Slug)
	}
	m.forgetClosedChildren()
}
