package loop

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// How often the measuring command runs: to learn the baseline and its noise,
// for a first look at an attempt, and to be sure of a gain.
const (
	baselineSamples   = 7
	firstSamples      = 1
	confirmingSamples = 5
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
	// Trial is the score of the present tree, from so many Samples.
	Trial   float64 `json:"trial,omitempty"`
	Samples int     `json:"samples,omitempty"`
	// Enough is set when the best is what goes to review.
	Enough bool `json:"enough,omitempty"`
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

// Measures reports whether the loop improves a number.
func (s Spec) Measures() bool { return s.Measure() != "" }

// Measure returns the command that prints the number.
func (s Spec) Measure() string { return cmp.Or(s.Minimize, s.Maximize) }

// gain returns by how much one value is better than another.
func (s Spec) gain(value, over float64) float64 {
	if s.Minimize != "" {
		return over - value
	}
	return value - over
}

// target returns the value to reach. A percentage is a change from the
// baseline, in the direction of better.
func (s Spec) target(baseline float64) (float64, error) {
	text, percent := strings.CutSuffix(strings.TrimSpace(s.Target), "%")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, Invalid("target", "%q is neither a number nor a percentage such as -30%%", s.Target)
	}
	if !percent {
		return value, nil
	}
	better := s.gain(1, 0)
	if signed := text[0] == '+' || text[0] == '-'; value == 0 || signed && value*better < 0 {
		return 0, Invalid("target", "%s is no improvement; use a fall such as -30%% with minimize, and a rise such as +30%% with maximize", s.Target)
	}
	return baseline + better*math.Abs(baseline*value)/100, nil
}

func (m goalMove) reached() bool {
	metric := m.g.Metric
	target, err := m.Spec.target(metric.Baseline)
	return err == nil && metric.gained() && m.Spec.gain(metric.Best, target) >= 0
}

func (x Metric) gained() bool {
	return slices.ContainsFunc(x.Attempts, func(a Attempt) bool { return a.Kept })
}

// rebase makes a commit that the person made the one to beat.
func (x *Metric) rebase(commit, tree string) {
	if x.Known {
		x.BestCommit, x.BestTree = commit, tree
	}
}

// onTrial reports whether the present tree has yet to earn its place as the best.
func (m goalMove) onTrial() bool {
	return m.g.Metric.Known && !m.g.Metric.Enough && m.g.Tree != m.g.Metric.BestTree
}

func (m goalMove) measure(samples int) { m.beginWork(Work{Purpose: ForMeasure, Samples: samples}) }

func (m goalMove) measureTrial() {
	if m.g.Metric.Samples == 0 {
		m.measure(firstSamples)
	} else {
		m.measure(confirmingSamples)
	}
}

func (m goalMove) measured(w Work, r Result) {
	metric := &m.g.Metric
	result := CheckResult{Cause: "it did not run"}
	if r.SetupFailure != nil {
		result = *r.SetupFailure
	} else if len(r.Checks) > 0 {
		result = r.Checks[0]
	}
	if !result.Passed || len(result.Values) < w.Samples {
		if !metric.Known {
			m.halt(ReasonSetup, "`%s` gave no number (%s).%s Mend it, then run `%s`.", m.Spec.Measure(), result.Cause, lastLine(result.Extract), m.again())
			return
		}
		m.drop("it gave no number: " + result.Cause)
		m.build()
		return
	}

	values := slices.Sorted(slices.Values(result.Values))
	median, spread := values[len(values)/2], values[len(values)-1]-values[0]
	if !metric.Known {
		*metric = Metric{Known: true, Baseline: median, Noise: spread, Best: median, BestCommit: m.Commit, BestTree: m.g.Tree}
		m.say(Info, "Baseline: %s, with noise of %s", Number(median), Number(spread))
		m.advance()
		return
	}
	metric.Trial, metric.Samples = median, w.Samples
	if m.Spec.gain(median, metric.Best) <= max(metric.Noise, spread) {
		m.drop("no better than " + Number(metric.Best) + " by more than the noise")
		m.build()
		return
	}
	m.advance()
}

func (m goalMove) attempt() Attempt {
	a := Attempt{Iteration: m.g.Iteration, Commit: m.Commit, Tried: Clip(strings.Join(strings.Fields(m.g.Reply), " "), 200)}
	if m.g.Metric.Samples > 0 {
		a.Value = new(m.g.Metric.Trial)
	}
	return a
}

func (m goalMove) keep() {
	metric, a := &m.g.Metric, m.attempt()
	a.Kept = true
	metric.Attempts = append(metric.Attempts, a)
	metric.Best, metric.BestCommit, metric.BestTree = metric.Trial, m.Commit, m.g.Tree
	metric.Enough = m.reached()
	m.say(Good, "Kept: %s", metric)
	m.advance()
}

// drop goes back to the best commit. The attempt stays reachable by its step's ref.
func (m goalMove) drop(why string) {
	metric, a := &m.g.Metric, m.attempt()
	if a.Why = why; a.Value != nil {
		why = Number(*a.Value) + " is " + why
	}
	metric.Attempts = append(metric.Attempts, a)
	m.say(Warn, "Dropped: %s", why)
	m.moveTo(metric.BestCommit, metric.BestTree)
	m.g.Owed = true
}

// settleForBest sends the best commit on to review when a limit ends a loop
// that has no target and has gained something.
func (m goalMove) settleForBest() bool {
	metric := &m.g.Metric
	if m.Spec.Target != "" || metric.Enough || !metric.gained() || m.onTrial() {
		return false
	}
	metric.Enough, m.g.Owed = true, false
	return true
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
