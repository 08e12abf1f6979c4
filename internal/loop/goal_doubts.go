package loop

import "slices"

// The round with the originals is quick at first: it runs only the tests that the agent's edits can matter to.
// A sound test can fail without the others, so a quick round is believed only if it shows nothing amiss.

// Doubts is what a quick round left open.
type Doubts struct {
	// Failed lists the checks in which tests failed. A second failure there needs no rerun to rule out chance.
	Failed []int `json:"failed,omitempty"`
	// Misled is set once the whole round has passed one of them. No other round of this work is then quick.
	Misled bool `json:"misled,omitempty"`
}

// doubts reports whether a round with the originals has to be repeated with every test.
func (m goalTransition) doubts(r Result, lists TestLists) bool {
	p := &m.g.Proof
	if p.Doubts != nil {
		misled := slices.ContainsFunc(r.Checks, func(c CheckResult) bool { return slices.Contains(p.Doubts.Failed, c.ID) && c.asAtWork(lists) })
		p.Doubts = &Doubts{Failed: p.Doubts.Failed, Misled: misled}
		return false
	}
	quick := slices.ContainsFunc(r.Checks, CheckResult.Partial)
	if !quick || !slices.ContainsFunc(r.Checks, func(c CheckResult) bool { return !c.asAtWork(lists) }) {
		return false
	}
	p.Doubts = &Doubts{}
	for _, c := range r.Checks {
		if len(c.report().FailuresSince(lists.Work[c.ID])) > 0 {
			p.Doubts.Failed = append(p.Doubts.Failed, c.ID)
		}
	}
	return true
}

// asAtWork reports whether a check did as well with the originals as on the agent's own files, and ran all that it was to run.
func (r CheckResult) asAtWork(lists TestLists) bool {
	report := r.report()
	return r.Holds() && !r.Flaky && len(report.FailuresSince(lists.Work[r.ID])) == 0 &&
		(!r.Partial() || report.RanItsPart(lists.Baseline[r.ID]))
}
