package loop

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Metric is the progress of a loop that improves a number.
type Metric struct {
	Known    bool    `json:"known,omitempty"`
	Baseline float64 `json:"baseline"`
	// Noise is the spread of the baseline's samples.
	Noise      float64   `json:"noise"`
	Best       float64   `json:"best"`
	BestCommit string    `json:"best_commit,omitempty"`
	BestTree   string    `json:"best_tree,omitempty"`
	Attempts   []Attempt `json:"attempts,omitempty"`
	// BestReply and BestDigest are what the builder and the judge said of the best attempt.
	BestReply  string `json:"best_reply,omitempty"`
	BestDigest string `json:"best_digest,omitempty"`
	// Trial is the score of the present tree, from so many Samples.
	Trial   float64 `json:"trial,omitempty"`
	Samples int     `json:"samples,omitempty"`
	// Enough is set when the best is what goes to review.
	Enough bool `json:"enough,omitempty"`
	// Outdated is set when the person's edits must become the best, whatever they score.
	Outdated bool `json:"outdated,omitempty"`
}

// Attempt is one iteration's try at a better number.
type Attempt struct {
	Iteration int    `json:"iteration"`
	Commit    string `json:"commit"`
	// Value is nil if the attempt was dropped before it was measured.
	Value *float64 `json:"value,omitempty"`
	Kept  bool     `json:"kept"`
	// Why says why it was dropped; Tried is the agent's word on what it did.
	Why   string `json:"why,omitempty"`
	Tried string `json:"tried,omitempty"`
}

// Outcome gives the attempt's value, and whether it was kept.
func (a Attempt) Outcome() string {
	switch {
	case a.Value == nil:
		return "dropped, since " + a.Why
	case a.Kept:
		return Number(*a.Value) + ", kept"
	}
	return Number(*a.Value) + ", dropped"
}

func (x Metric) gained() bool {
	return slices.ContainsFunc(x.Attempts, func(a Attempt) bool { return a.Kept })
}

// unsettle is for edits that the person made, perhaps to the benchmark itself.
// With no gain to keep, the baseline is taken anew.
func (x *Metric) unsettle() {
	x.Outdated = x.gained()
	if !x.Outdated {
		x.Known = false
	}
}

func (x Metric) String() string {
	s := fmt.Sprintf("%s, from %s", Number(x.Best), Number(x.Baseline))
	if x.Baseline != 0 {
		s += fmt.Sprintf(" (%+.1f%%)", (x.Best-x.Baseline)/math.Abs(x.Baseline)*100)
	}
	return s
}

// Number prints a measured value to six significant digits.
func Number(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 6, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
