package loop

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rondo/rondo/internal/spec"
)

func TestTheNumberInReviewIsThatOfTheWork(t *testing.T) {
	scores := func(b *goalStory, value float64) *goalStory {
		b.at(StepMeasure)
		return b.end(StepMeasure, Result{Checks: []CheckResult{{Passed: true, Values: slices.Repeat([]float64{value}, b.ActiveStep.Samples)}}})
	}
	measuring := func(t *testing.T) *goalStory {
		return building(t, func(s *spec.Spec) { s.Minimize, s.Target = "bench", "70" })
	}
	reached := func(t *testing.T) *goalStory {
		return scores(scores(scores(measuring(t), 100).build("a").green(), 60), 60).rests(Review, "", ExitMet)
	}
	for name, change := range map[string]func(*goalStory) *goalStory{
		"sent back": func(b *goalStory) *goalStory { return b.send(SendBack{Text: "Tidy up"}).build("b") },
		"edited by hand": func(b *goalStory) *goalStory {
			return b.send(Recheck{On: "c-a", Commit: "c-b", Tree: "b"}).resealed()
		},
		"combined": func(b *goalStory) *goalStory {
			b.send(Approve{})
			return b.send(Combined{About: b.at(StepCombine), Base: "c-tip", BaseTree: "tip", Commit: "c-b", Tree: "b"}).resealed()
		},
	} {
		t.Run(name, func(t *testing.T) {
			if b := scores(change(reached(t)).green(), 65); b.Goal.Metric.Best != 65 || b.State != Review && b.ActiveStep.Kind != StepLand {
				t.Errorf("still within the target: %s with %+v", b.State, b.Goal.Metric)
			}
			if b := scores(change(reached(t)).green(), 90); b.State == Review || b.Goal.Approval != nil {
				t.Errorf("short of the target: %s with %+v", b.State, b.Goal.Approval)
			}
		})
	}
	t.Run("a target that is met at the start", func(t *testing.T) {
		b := scores(measuring(t), 50).rests(Halted, ReasonAlreadyGreen, ExitHalted, "--target")
		scores(b.edits(func(s *spec.Spec) { s.Target = "40" }).send(Resume{}), 50).at(StepBuild)
	})
	t.Run("a command that gives no number can be mended", func(t *testing.T) {
		b := measuring(t).end(StepMeasure, Result{}).rests(Halted, ReasonSetup, ExitHalted, "rondo edit fix")
		b.edits(func(s *spec.Spec) { s.Pick = `(\d+) ns` }).send(Resume{}).at(StepMeasure)
	})
}

var noiseLoops = flag.Int("noise-loops", 1000, "how many loops to simulate on pure noise")

// With noise and no real gain, about one attempt in two beats the baseline.
func TestNoiseIsNotKeptAsAGain(t *testing.T) {
	random, kept := rand.New(rand.NewPCG(1, 0)), 0
	loops, attempts := *noiseLoops, 10
	for range loops {
		b := draft(t, goalSpec(func(s *spec.Spec) {
			s.Check, s.Minimize, s.MaxIterations = nil, "bench",
				attempts
		})).send(Start{Sealing: &baseSealing})
		for b.ActiveStep != nil {
			r := snapshot(fmt.Sprint("t", b.ActiveStep.Number))
			r.Checks = []CheckResult{{Passed: true}}
			if b.ActiveStep.Kind == StepMeasure {
				for range b.ActiveStep.Samples {
					r.Checks[0].Values = append(r.Checks[0].Values, 100+5*random.NormFloat64())
				}
			}
			b.end(b.ActiveStep.Kind, r)
		}
		b.counted(attempts)
		if b.Goal.Metric.gained() {
			kept++
		}
	}
	t.Logf("%d of %d loops took noise for a gain", kept, loops)
	if kept*500 > loops {
		t.Error("that is more than one in 500")
	}
}
