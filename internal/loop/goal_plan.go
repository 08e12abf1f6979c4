package loop

import (
	"strings"

	"github.com/rondo/rondo/internal/next"
)

func (m goalTransition) plan() {
	switch plan := &m.g.Plan; {
	case plan.Text == "" || plan.Corrections != "":
		m.begin(StepPlan)
	case m.Spec.Yes:
		plan.Approved = true
		m.advance()
	default:
		m.halt(ReasonPlanApproval, "The plan is ready.", next.Approve.To("Approve it"), next.SendBack.To("Or correct it", "TEXT"))
	}
}

func (m goalTransition) planned(r Result) {
	if r.End == EndAsked {
		// A question in place of a plan is for the person too, who answers it by correcting.
		r.End, r.Reply = EndFinished, r.Reply+"\n\n"+r.Question
	}
	text := strings.TrimSpace(r.Reply)
	if !m.countFailure("agent", failedUnless(text != "", r, "the agent ended without a plan")) {
		m.g.Plan = Plan{Text: text}
	}
	m.advance()
}
