package loop

import (
	"fmt"
	"slices"

	"github.com/rondo/rondo/internal/next"
)

// Visit is a tree that the loop has been at.
type Visit struct {
	Tree string `json:"tree"`
	// Passed holds each check's last result there, and Clean says whether that
	// round started from an empty folder.
	Passed map[int]bool `json:"passed,omitempty"`
	Clean  bool         `json:"clean,omitempty"`
}

func (g *Goal) visit() *Visit {
	if i := slices.IndexFunc(g.Seen, func(v Visit) bool { return v.Tree == g.Tree }); i >= 0 {
		return &g.Seen[i]
	}
	return &Visit{}
}

// failedWarm reports whether the last round on this tree failed among the
// files that earlier rounds had left.
func (g *Goal) failedWarm() bool {
	visit := g.visit()
	for _, passed := range visit.Passed {
		if !passed && !visit.Clean {
			return true
		}
	}
	return false
}

// haltIfFlaky halts the loop if a check has now given two results on the same
// files, and remembers this round's results for the next time. A clean round
// and a warm one do not have the same files, unless the warm one is a retry
// that follows at once.
func (m goalTransition) haltIfFlaky(w ActiveStep, r Result, retry bool) bool {
	var known map[int]bool
	// With the originals back it is another tree, so only a rerun can tell.
	if visit := m.g.visit(); w.Kind != StepOriginals {
		if visit.Clean == w.Clean || retry && !w.Clean {
			known = visit.Passed
		}
		visit.Clean = visit.Clean && retry || w.Clean
		visit.Passed = map[int]bool{}
		for _, c := range r.Checks {
			visit.Passed[c.ID] = c.Passed
		}
	}
	for _, c := range r.Checks {
		if before, ok := known[c.ID]; m.State != Planning && (c.Flaky || ok && before != c.Passed) {
			m.g.resetResults()
			const detail = "Check %d (%s) both passed and failed on the same files, so it cannot say when the goal is met."
			m.halt(ReasonFlaky, fmt.Sprintf(detail, c.ID, c.Run), append(mendByHand(), next.Resume.To("Or go on as it is"))...)
			return true
		}
	}
	return false
}

// forgetResults is for when a person has been at the loop: they may have mended
// the machine, so a new result on an old tree is no sign of flakiness.
func (g *Goal) forgetResults() {
	for i := range g.Seen {
		g.Seen[i].Passed = nil
	}
}
