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

// unsettle is for edits that the person made, perhaps to the benchmark itself.
// With no gain to keep, the baseline is taken anew.
func (x *Metric) unsettle() {
	if x.Outdated = x.gained(); !x.Outdated {
		x.Known = false
	}
}

// onTrial reports whether the present tree has yet to earn its place as the best.
func (m goalMove) onTrial() bool {
	x := m.g.Metric
	return x.Known && !x.Enough && !x.Outdated && m.g.Tree != x.BestTree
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
		m.unmeasured(result)
		return
	}

	values := slices.Sorted(slices.Values(result.Values))
	median, spread := values[len(values)/2], values[len(values)-1]-values[0]
	switch {
	case !metric.Known:
		m.takeBaseline(median, spread)
	case !m.onTrial():
		m.retake(median)
	default:
		metric.Trial, metric.Samples = median, w.Samples
		if m.Spec.gain(median, metric.Best) > max(metric.Noise, spread) {
			m.advance()
			return
		}
		m.drop("no better than " + Number(metric.Best) + " by more than the noise")
		m.build()
	}
}

func (m goalMove) unmeasured(result CheckResult) {
	if m.onTrial() {
		m.drop("it gave no number: " + result.Cause)
		m.build()
		return
	}
	other := fmt.Sprintf("change the command with `rondo edit %s` and resume", m.Slug)
	if m.g.Metric.Known {
		other = fmt.Sprintf("tell the agent with `rondo send-back %s TEXT`", m.Slug)
	}
	m.halt(ReasonSetup, "`%s` gave no number (%s).%s Mend it in `rondo open %s` and run `rondo recheck %[4]s`, or %[5]s.",
		m.Spec.Measure(), result.Cause, lastLine(result.Extract), m.Slug, other)
}

func (m goalMove) takeBaseline(value, noise float64) {
	metric := &m.g.Metric
	m.say(Info, "Baseline: %s, with noise of %s", Number(value), Number(noise))
	if target, err := m.Spec.target(value); err == nil && m.Spec.gain(value, target) >= 0 {
		m.halt(ReasonAlreadyGreen, "The number is %s, which meets the target already. Set a harder one with `rondo edit %[2]s --target VALUE`, then run `rondo resume %[2]s`.",
			Number(value), m.Slug)
		return
	}
	*metric = Metric{Known: true, Baseline: value, Noise: noise, Best: value, BestCommit: m.Commit, BestTree: m.g.Tree, Attempts: metric.Attempts}
	m.advance()
}

// retake scores work that is no attempt and so is never dropped: the best as
// changed by the person, at their request, or by a base that moved. The number
// that they sign off is then that of the files that land.
func (m goalMove) retake(value float64) {
	metric := &m.g.Metric
	// Within the noise it is the same number, which must not fail by bad luck.
	if math.Abs(value-metric.Best) > metric.Noise {
		metric.Best = value
	}
	metric.BestCommit, metric.BestTree, metric.Outdated = m.Commit, m.g.Tree, false
	metric.Enough = m.reached() || metric.Enough && m.Spec.Target == "" && m.improved()
	m.say(Info, "Measured again: %s", metric)
	m.advance()
}

// improved reports whether the best is a real gain over the baseline.
func (m goalMove) improved() bool {
	metric := m.g.Metric
	return m.Spec.gain(metric.Best, metric.Baseline) > metric.Noise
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
	if m.Spec.Target != "" || metric.Enough || !m.improved() || m.onTrial() {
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
