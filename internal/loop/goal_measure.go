package loop

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/text"
)

// How often the measuring command runs: to learn the baseline and its noise,
// for a first look at an attempt, and to be sure of a gain.
const (
	baselineSamples   = 7
	firstSamples      = 1
	confirmingSamples = 5
)

func (m goalTransition) reached() bool {
	metric := m.g.Metric
	target, err := m.Spec.TargetFrom(metric.Baseline)
	return err == nil && metric.gained() && m.Spec.Gain(metric.Best, target) >= 0
}

// isAttempt reports whether the present tree has yet to earn its place as the best.
func (m goalTransition) isAttempt() bool {
	x := m.g.Metric
	return x.Known && !x.Enough && !x.Outdated && m.g.Tree != x.BestTree
}

func (m goalTransition) measure(samples int) {
	m.beginStep(ActiveStep{Kind: StepMeasure, Samples: samples})
}

func (m goalTransition) measureTrial() {
	if m.g.Metric.Samples == 0 {
		m.measure(firstSamples)
	} else {
		m.measure(confirmingSamples)
	}
}

func (m goalTransition) measured(w ActiveStep, r Result) {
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
	case !m.isAttempt():
		m.retake(median)
	default:
		metric.Trial, metric.Samples = median, w.Samples
		if m.Spec.Gain(median, metric.Best) > max(metric.Noise, spread) {
			m.advance()
			return
		}
		m.drop("no better than " + Number(metric.Best) + " by more than the noise")
		m.build()
	}
}

func (m goalTransition) unmeasured(result CheckResult) {
	if m.isAttempt() {
		m.drop("it gave no number: " + result.Cause)
		m.build()
		return
	}
	other := next.Edit.To("Or change the command")
	if m.g.Metric.Known {
		other = next.SendBack.To("Or tell the agent", "TEXT")
	}
	detail := fmt.Sprintf("`%s` gave no number (%s).%s", m.Spec.Measure(), result.Cause, text.TellingLine(result.Extract))
	m.halt(ReasonSetup, detail, append(mendByHand(), other)...)
}

func (m goalTransition) takeBaseline(value, noise float64) {
	metric := &m.g.Metric
	m.say(Info, "Baseline: %s, with noise of %s", Number(value), Number(noise))
	if target, err := m.Spec.TargetFrom(value); err == nil && m.Spec.Gain(value, target) >= 0 {
		m.halt(ReasonAlreadyGreen, "The number is "+Number(value)+", which meets the target already.",
			next.Edit.To("Set a harder one").With("target", "VALUE"), next.Resume.To("Then go on"))
		return
	}
	*metric = Metric{Known: true, Baseline: value, Noise: noise, Best: value, BestCommit: m.Commit, BestTree: m.g.Tree,
		Attempts: metric.Attempts}
	m.advance()
}

// retake scores work that is no attempt and so is never dropped: the best as
// changed by the person, at their request, or by a base that moved. The number
// that they sign off is then that of the files that land.
func (m goalTransition) retake(value float64) {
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
func (m goalTransition) improved() bool {
	metric := m.g.Metric
	return m.Spec.Gain(metric.Best, metric.Baseline) > metric.Noise
}

func (m goalTransition) attempt() Attempt {
	a := Attempt{Iteration: m.g.Iteration, Commit: m.Commit, Tried: text.Clip(strings.Join(strings.Fields(m.g.Reply), " "), 200)}
	if m.g.Metric.Samples > 0 {
		a.Value = new(m.g.Metric.Trial)
	}
	return a
}

func (m goalTransition) keep() {
	metric, a := &m.g.Metric, m.attempt()
	a.Kept = true
	metric.Attempts = append(metric.Attempts, a)
	metric.Best, metric.BestCommit, metric.BestTree = metric.Trial, m.Commit, m.g.Tree
	metric.BestReply, metric.BestDigest = m.g.Reply, m.g.JudgeDigest
	metric.Enough = m.reached()
	m.say(Good, "Kept: %s", metric)
	m.advance()
}

// drop goes back to the best commit. The attempt stays reachable by its step's ref.
func (m goalTransition) drop(why string) {
	metric, a := &m.g.Metric, m.attempt()
	a.Why = why
	if a.Value != nil {
		why = Number(*a.Value) + " is " + why
	}
	metric.Attempts = append(metric.Attempts, a)
	m.say(Warn, "Dropped: %s", why)
	m.moveTo(metric.BestCommit, metric.BestTree)
	m.g.describeBest()
	m.g.BuildRequired = true
}

// describeBest puts back the accounts of the best attempt, since that is the work which would land.
func (g *Goal) describeBest() { g.Reply, g.JudgeDigest = g.Metric.BestReply, g.Metric.BestDigest }

// settleForBest sends the best commit on to review when a limit ends a loop
// that has no target and has gained something.
func (m goalTransition) settleForBest() bool {
	metric := &m.g.Metric
	if m.Spec.Target != "" || metric.Enough || !m.improved() || m.isAttempt() {
		return false
	}
	metric.Enough, m.g.BuildRequired = true, false
	m.g.describeBest()
	return true
}
