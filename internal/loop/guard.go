package loop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// Guard is what a guard knows of its branch.
type Guard struct {
	// Checked is the last commit that was dealt with in full, and Red the checks that failed there.
	Checked string `json:"checked,omitempty"`
	Red     []int  `json:"red,omitempty"`
	// Good is where a search for the first bad commit starts. Until a round has
	// Proven it green, it is only where the branch was when the guard was made.
	Good   string `json:"good,omitempty"`
	Proven bool   `json:"proven,omitempty"`
	// Mended is set once a repair has landed on the branch, until the next round.
	Mended bool `json:"mended,omitempty"`
}

// Breakage is what a guard's run found when its checks were red.
type Breakage struct {
	// Round is the step in which they failed.
	Round string `json:"round"`
	// Culprit is the first bad commit. It is missing if an earlier run has found it.
	Culprit Culprit `json:"culprit,omitzero"`
	// Repair is the id of the loop that is to mend it.
	Repair string `json:"repair,omitempty"`
}

// Culprit is the commit at which checks turned red.
type Culprit struct {
	ID      string `json:"id"`
	Author  string `json:"author"`
	Subject string `json:"subject"`
}

// Search is the work of a guard's run.
type Search struct {
	Installs []Install `json:"installs,omitempty"`
	// Suspects holds, oldest first, the commits that could be the first bad one.
	// Once Failures has any, the last is known to be bad.
	Suspects []string      `json:"suspects,omitempty"`
	Checked  bool          `json:"checked,omitempty"`
	Failures []CheckResult `json:"failures,omitempty"`
	// Closing is the repair that the run is closing.
	Closing Child `json:"closing,omitzero"`
}

// Commands returns the checks of a guard's round: at first all, and in the
// search only those that failed.
func (p *ActiveRun) Commands() (checks []Check) {
	for i, command := range p.Spec.Check {
		if !p.Search.Checked || slices.ContainsFunc(p.Search.Failures, func(f CheckResult) bool { return f.ID == i+1 }) {
			checks = append(checks, commandCheck(command, i+1))
		}
	}
	return checks
}

// advanceGuard takes the first step that a guard's run still needs.
func (m scheduledTransition) advanceGuard() {
	p := m.s.ActiveRun
	repair, repairing := m.openRepair()
	switch search := p.Search; {
	case !search.Checked:
		m.step(StepRound, p.Base)
	case len(search.Failures) == 0 && repairing:
		p.Search.Closing = repair
		m.step(StepWithdraw, "")
	case len(search.Failures) == 0:
		m.conclude(OutcomeOK, "Every check passes on %s at %.10s.", p.From, p.Base)
	case repairing:
		p.Red.Repair = repair.ID
		m.conclude(OutcomeNothing, "%s is still red at %.10s, and the repair %s is open.", p.From, p.Base, repair.Slug)
	case len(search.Suspects) > 1:
		m.step(StepBisect, search.Suspects[len(search.Suspects)/2-1])
	default:
		m.step(StepRepair, "")
	}
}

// openRepair returns the guard's open repair. Repairs are its only children, and it has one at a time.
func (m scheduledTransition) openRepair() (Child, bool) {
	if i := slices.IndexFunc(m.Children, Child.Open); i >= 0 {
		return m.Children[i], true
	}
	return Child{}, false
}

// red returns the checks that failed, and failed again when they were rerun.
func red(r Result) []CheckResult {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(c CheckResult) bool { return c.Passed || c.Flaky })
}

func (m scheduledTransition) checked(r Result) {
	p := m.s.ActiveRun
	p.Search.Checked = true
	p.Search.Failures = red(r)
	for _, c := range r.Checks {
		if c.Exit == ExitNotFound && !m.s.Guard.Proven {
			m.fail(EndSetup, "The check "+c.complaint())
			return
		}
		if c.Flaky {
			m.remark(fmt.Sprintf("The check `%s` is flaky: it failed, and then passed.", text.Clip(c.Run, 200)))
		}
	}
	if len(r.Checks) != len(p.Spec.Check) {
		m.fail(EndFailed, "The round did not run every check.")
		return
	}
	if len(p.Search.Failures) > 0 {
		p.Red.Round = p.Steps[len(p.Steps)-1]
	}
	m.advanceGuard()
}

// narrow halves the suspects. A commit that cannot be set up says nothing, and is passed over.
func (m scheduledTransition) narrow(w ActiveStep, r Result) {
	search := &m.s.ActiveRun.Search
	switch i := slices.Index(search.Suspects, w.Commit); {
	case r.SetupFailure != nil:
		m.remark(fmt.Sprintf("The commit %.10s could not be set up, so it was left out of the search.", w.Commit))
		search.Suspects = slices.Delete(search.Suspects, i, i+1)
	case len(red(r)) > 0:
		search.Suspects = search.Suspects[:i+1]
	default:
		search.Suspects = search.Suspects[i+1:]
	}
	m.advanceGuard()
}

// Blame says where the checks turned red. The search must be over.
func (l Loop) Blame() string {
	p := l.Scheduled.ActiveRun
	if first := p.Search.Suspects[0]; first != l.Scheduled.Guard.Good {
		return "The first bad commit is " + first + "."
	}
	return "The checks failed already at " + p.Search.Suspects[0] + ", the oldest commit that the guard looks at."
}

// repairStarted ends a run that has queued a repair.
func (m scheduledTransition) repairStarted(e ChildStarted) {
	if _, r := m.endStep(Result{End: EndFinished}); r.End != EndFinished {
		m.cutShort(r)
		return
	}
	p := m.s.ActiveRun
	var complaints []string
	for _, f := range p.Search.Failures {
		complaints = append(complaints, f.complaint())
	}
	p.Red.Repair, p.Red.Culprit = e.Child.ID, e.Culprit
	m.conclude(OutcomeAttention, "%s is red at %.10s, and the repair %s is queued. %s It is %q, by %s.\n\n%s",
		p.From, p.Base, e.Child.Slug, m.Blame(), text.Clip(e.Culprit.Subject, 200), text.Clip(e.Culprit.Author, 100),
		strings.Join(complaints, "\n"))
}

// repairChanged takes back the news that the branch is red once a repair has landed on it.
func (m scheduledTransition) repairChanged(repair Child) {
	if repair.Landed {
		m.s.Guard.Mended = true
		m.forgetBreakage()
	}
	m.forgetClosedChildren()
}

// forgetBreakage takes the guard's findings out of the inbox, since all of them say that the branch is red.
func (m scheduledTransition) forgetBreakage() {
	m.Alerts = m.Alerts.without(AlertAttention)
}

// repairClosed ends a run that has closed a repair which was no longer needed.
func (m scheduledTransition) repairClosed() {
	p := m.s.ActiveRun
	m.conclude(OutcomeOK, "Every check passes again on %s at %.10s, so the repair %s is closed.", p.From, p.Base, p.Search.Closing.Slug)
}

// conclude ends a guard's run. Only now does its commit count as checked, so
// that a run which is cut short is taken up by the next.
func (m scheduledTransition) conclude(outcome Outcome, format string, args ...any) {
	g, p := &m.s.Guard, m.s.ActiveRun
	if p.Spec.SameRound(m.Spec) && p.From == m.Spec.From {
		g.Checked = p.Base
		g.Red = nil
		g.Mended = false
		for _, f := range p.Search.Failures {
			g.Red = append(g.Red, f.ID)
		}
		if len(g.Red) == 0 {
			g.Good = p.Base
			g.Proven = true
		}
	}
	if len(p.Search.Failures) == 0 {
		m.forgetBreakage()
	}
	p.Commit = p.Base
	p.Outcome = outcome
	p.Summary = text.Clip(fmt.Sprintf(format, args...), spec.MaxText)
	m.end(RunCompleted)
}

func (g Guard) views(spec spec.Spec) []CheckView {
	views := []CheckView{}
	for i, command := range spec.Check {
		c := commandCheck(command, i+1)
		switch {
		case g.Checked == "", g.Mended:
			c.Status = Pending
		case slices.Contains(g.Red, c.ID):
			c.Status = Failed
		default:
			c.Status = Passed
		}
		views = append(views, c.view())
	}
	return views
}
