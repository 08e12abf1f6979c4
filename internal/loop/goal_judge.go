package loop

import (
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
)

// Verdict is a judge's decision on one sentence for one tree.
type Verdict struct {
	Check  int    `json:"check"`
	Pass   bool   `json:"pass"`
	Reason string `json:"reason"`

	Sentence  string `json:"sentence,omitempty"`
	Tree      string `json:"tree,omitempty"`
	Iteration int    `json:"iteration,omitempty"`
}

func (v Verdict) status() Status {
	if v.Pass {
		return Passed
	}
	return Failed
}

// submit collects verdicts. They count only if the judge's turn ends well.
func (m goalTransition) submit(e Submit) error {
	w := m.ActiveStep
	if len(e.Verdicts) == 0 {
		return fault.Invalid("verdicts", "give one verdict for each sentence")
	}
	if err := spec.CheckLength("digest", e.Digest, spec.MaxText); err != nil {
		return err
	}
	for _, v := range e.Verdicts {
		c, err := pick(v.Check, m.g.Where(CheckJudge, Pending), "undecided judge")
		if err != nil {
			return err
		}
		if err := spec.NeedText("reason", v.Reason, spec.MaxNote); err != nil {
			return err
		}
		v.Sentence, v.Tree, v.Iteration = c.About, m.g.Tree, m.g.Iteration
		if i := slices.IndexFunc(w.Verdicts, func(old Verdict) bool { return old.Check == v.Check }); i >= 0 {
			w.Contradicted = w.Contradicted || w.Verdicts[i].Pass != v.Pass
			continue
		}
		w.Verdicts = append(w.Verdicts, v)
	}
	if strings.TrimSpace(e.Digest) != "" {
		w.Digest = e.Digest
	}
	return nil
}

func (m goalTransition) judged(w ActiveStep, r Result) {
	g := m.g
	lack := "the judge ended without a verdict on every sentence"
	if w.Contradicted {
		lack = "the judge both passed and failed a sentence"
	}
	pending := g.Where(CheckJudge, Pending)
	if m.countFailure("judge's turn", failedUnless(!w.Contradicted && len(w.Verdicts) == len(pending), r, lack)) {
		m.unjudged(pending)
		m.advance()
		return
	}
	g.Verdicts = append(g.Verdicts, w.Verdicts...)
	g.JudgeDigest = w.Digest
	for _, v := range w.Verdicts {
		if v.Pass {
			m.say(Good, "Judge passed: %s", v.Sentence)
			continue
		}
		m.say(Bad, "Judge failed: %s: %s", v.Sentence, v.Reason)
		if c := g.check(v.Check); c != nil && c.Source == ForSelfReview {
			g.Plan.Objections++
		}
	}
	m.advance()
}

// maxJudgeTries is how often the judge is asked the sentences that Rondo added.
const maxJudgeTries = 2

// unjudged counts a turn without verdicts. What Rondo asked by itself then goes
// to the person, so that an agent which cannot judge does not halt the loop.
func (m goalTransition) unjudged(pending []Check) {
	g := m.g
	ours := func(c Check) bool { return c.Source == ForTheGoal || c.Source == ForTestChanges }
	g.Proof.JudgeTries++
	if g.Proof.JudgeTries < maxJudgeTries || !slices.ContainsFunc(pending, ours) {
		return
	}
	g.Unjudged = g.Tree
	m.say(Warn, "The judge gave no verdict in %d tries, so you decide instead", maxJudgeTries)
	if !slices.ContainsFunc(pending, func(c Check) bool { return !ours(c) }) {
		g.Streaks.Failures, g.LastError = 0, ""
	}
}

// maxObjections is how often a pipeline's self review can send the work back.
const maxObjections = 3

// objected reports whether a verdict stands in the way of review. That of a
// self review which has had its turns does not: the person decides.
func (m goalTransition) objected() bool {
	return slices.ContainsFunc(m.g.Where(CheckJudge, Failed), func(c Check) bool {
		return c.Source != ForSelfReview || m.g.Plan.Objections <= maxObjections
	})
}

// forgetGoalVerdicts is for a goal that was edited: the sentences that Rondo
// adds speak of the goal, so their verdicts and ticks no longer stand.
func (g *Goal) forgetGoalVerdicts() {
	g.Verdicts = slices.DeleteFunc(g.Verdicts, func(v Verdict) bool {
		return v.Sentence == GoalIsMet || v.Sentence == ChangesRequired || v.Sentence == SelfReview
	})
	g.Checks = slices.DeleteFunc(g.Checks, func(c Check) bool { return c.Source == ForTheGoal && c.Kind == CheckManual })
}

// carryVerdicts lets the verdicts on one tree stand for another, which holds
// the same change on a newer base. Test changes that are new there are judged anew.
func (g *Goal) carryVerdicts(from, to string) {
	for _, v := range slices.Clone(g.Verdicts) {
		if v.Tree == from && from != to && v.Sentence != ChangesRequired {
			v.Tree = to
			g.Verdicts = append(g.Verdicts, v)
		}
	}
	if g.Unjudged == from {
		g.Unjudged = to
	}
}
