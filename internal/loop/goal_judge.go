package loop

import (
	"slices"
	"strings"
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
func (m goalMove) submit(e Submit) error {
	w := m.Work
	if len(e.Verdicts) == 0 {
		return Invalid("verdicts", "give one verdict for each sentence")
	}
	if err := tooLong("digest", e.Digest, MaxText); err != nil {
		return err
	}
	for _, v := range e.Verdicts {
		c, err := pick(v.Check, m.g.Where(CheckJudge, Pending), "undecided judge")
		if err != nil {
			return err
		}
		if err := needText("reason", v.Reason, MaxNote); err != nil {
			return err
		}
		v.Sentence, v.Tree, v.Iteration = c.About, m.g.Tree, m.g.Iteration
		if i := slices.IndexFunc(w.Verdicts, func(old Verdict) bool { return old.Check == v.Check }); i >= 0 {
			w.TwoMinds = w.TwoMinds || w.Verdicts[i].Pass != v.Pass
			continue
		}
		w.Verdicts = append(w.Verdicts, v)
	}
	if strings.TrimSpace(e.Digest) != "" {
		w.Digest = e.Digest
	}
	return nil
}

func (m goalMove) judged(w Work, r Result) {
	g := m.g
	lack := "the judge ended without a verdict on every sentence"
	if w.TwoMinds {
		lack = "the judge both passed and failed a sentence"
	}
	if !m.tally(failedUnless(!w.TwoMinds && len(w.Verdicts) == len(g.Where(CheckJudge, Pending)), r, lack)) {
		g.Verdicts, g.JudgeDigest = append(g.Verdicts, w.Verdicts...), w.Digest
		g.recall()
		for _, v := range w.Verdicts {
			if v.Pass {
				m.say(Good, "Judge passed: %s", v.Sentence)
				continue
			}
			m.say(Bad, "Judge failed: %s: %s", v.Sentence, v.Reason)
			if v.Sentence == SelfReview {
				g.Plan.Objections++
			}
		}
	}
	m.advance()
}

// maxObjections is how often a pipeline's self review can send the work back.
const maxObjections = 3

// objected reports whether a verdict stands in the way of review. That of a
// self review which has had its turns does not: the person decides.
func (m goalMove) objected() bool {
	return slices.ContainsFunc(m.g.Where(CheckJudge, Failed), func(c Check) bool {
		return c.About != SelfReview || m.g.Plan.Objections <= maxObjections
	})
}
