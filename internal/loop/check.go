package loop

import (
	"cmp"
	"fmt"
	"slices"
)

// CheckKind says who decides a check.
type CheckKind string

// The kinds of check.
const (
	CheckCommand CheckKind = "command"
	CheckJudge   CheckKind = "judge"
	CheckManual  CheckKind = "manual"
)

// Status is what is known of a check on the loop's latest snapshot.
type Status string

// The statuses.
const (
	Pending  Status = "pending"
	Passed   Status = "passed"
	Failed   Status = "failed"
	Proposed Status = "proposed"
)

// Check is a condition of done.
type Check struct {
	// ID is never reused within a loop.
	ID     int       `json:"id"`
	Kind   CheckKind `json:"kind"`
	About  string    `json:"about"`
	Status Status    `json:"status"`
	// Command is set for a command check, and Reason once a judge has spoken.
	Command Command `json:"command,omitzero"`
	Reason  string  `json:"reason,omitempty"`
	// PassedBefore is its result in the last round, on whatever tree.
	PassedBefore bool `json:"passed_before,omitempty"`
}

// commandCheck returns the check that runs a command.
func commandCheck(c Command, id int) Check {
	return Check{ID: id, Kind: CheckCommand, About: cmp.Or(c.About, c.Run), Command: c}
}

// identity is what stays the same about a check when its options are edited.
func (c Check) identity() string { return string(c.Kind) + ":" + cmp.Or(c.Command.Run, c.About) }

// SelfReview is the judge check that every pipeline has.
const SelfReview = "The change does what the goal and the approved plan ask, and has no defect that a careful reviewer would send it back for"

// reconcile makes the checks those of the spec. One that was there before
// keeps its id and status, and proposals stay.
func (g *Goal) reconcile(s Spec) {
	var checks []Check
	add := func(c Check) {
		if i := slices.IndexFunc(g.Checks, func(old Check) bool { return old.identity() == c.identity() }); i >= 0 {
			old := g.Checks[i]
			c.ID, c.Reason, c.PassedBefore = old.ID, old.Reason, old.PassedBefore
			if old.Status != Proposed {
				c.Status = old.Status
			}
			g.Checks = slices.Delete(g.Checks, i, i+1)
		} else {
			g.LastCheck++
			c.ID = g.LastCheck
		}
		c.Status = cmp.Or(c.Status, Pending)
		checks = append(checks, c)
	}
	for _, command := range s.Check {
		add(commandCheck(command, 0)) // add gives it its id.
	}
	if s.Kind == KindPipeline {
		add(Check{Kind: CheckJudge, About: SelfReview})
	}
	for _, sentence := range s.Judge {
		add(Check{Kind: CheckJudge, About: sentence})
	}
	for _, sentence := range s.Manual {
		add(Check{Kind: CheckManual, About: sentence})
	}
	g.Checks = slices.Concat(checks, g.Where(CheckCommand, Proposed))
	g.recall()
}

// Where returns the checks of a kind that have any of the statuses.
func (g *Goal) Where(kind CheckKind, statuses ...Status) []Check {
	var found []Check
	for _, c := range g.Checks {
		if c.Kind == kind && slices.Contains(statuses, c.Status) {
			found = append(found, c)
		}
	}
	return found
}

// Commands returns the command checks that rounds run.
func (g *Goal) Commands() []Check { return g.Where(CheckCommand, Pending, Passed, Failed) }

// Reporting returns those of them that write a test report.
func (g *Goal) Reporting() []Check {
	return slices.DeleteFunc(g.Commands(), func(c Check) bool { return c.Command.Report == "" })
}

func (g *Goal) has(kind CheckKind, status Status) bool { return len(g.Where(kind, status)) > 0 }

func (g *Goal) check(id int) *Check {
	if i := slices.IndexFunc(g.Checks, func(c Check) bool { return c.ID == id }); i >= 0 {
		return &g.Checks[i]
	}
	return nil
}

// mark gives every check of a kind, proposals apart, one status.
func (g *Goal) mark(kind CheckKind, status Status) {
	for i, c := range g.Checks {
		if c.Kind == kind && c.Status != Proposed {
			g.Checks[i].Status = status
		}
	}
}

// doubt drops all that rounds have shown, so that it must be shown again.
func (g *Goal) doubt() {
	g.Proof = Proof{}
	g.Metric.Samples = 0
	g.mark(CheckCommand, Pending)
	g.recall()
}

// recall sets each judge check from the verdict that stands for this tree and
// its sentence, so that no tree is judged until it gets lucky.
func (g *Goal) recall() {
	g.mark(CheckJudge, Pending)
	for i, c := range g.Checks {
		for _, v := range g.Verdicts {
			if c.Kind == CheckJudge && v.Sentence == c.About && v.Tree == g.Tree {
				g.Checks[i].Status, g.Checks[i].Reason = v.status(), v.Reason
			}
		}
	}
}

// pick finds the check that a person names, among those that they can act on.
func pick(id int, among []Check, what string) (Check, error) {
	var choices []string
	for _, c := range among {
		if c.ID == id {
			return c, nil
		}
		choices = append(choices, c.label())
	}
	return Check{}, Invalid("check", "there is no %s check %d", what, id).Among(choices...)
}

func (c Check) label() string { return fmt.Sprintf("%d (%s)", c.ID, Clip(c.About, 60)) }
