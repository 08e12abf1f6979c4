package loop

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheNumberInReviewIsThatOfTheWork(t *testing.T) {
	scores := func(b *bench, value float64) *bench {
		b.at(ForMeasure)
		return b.end(ForMeasure, Result{Checks: []CheckResult{{Passed: true, Values: slices.Repeat([]float64{value}, b.Work.Samples)}}})
	}
	measuring := func(t *testing.T) *bench {
		return building(t, func(s *Spec) { s.Minimize, s.Target = "bench", "70" })
	}
	reached := func(t *testing.T) *bench {
		return scores(scores(scores(measuring(t), 100).build("a").green(), 60), 60).rests(Review, "", ExitMet)
	}
	for name, change := range map[string]func(*bench) *bench{
		"sent back": func(b *bench) *bench { return b.send(SendBack{Text: "Tidy up"}).build("b") },
		"edited by hand": func(b *bench) *bench {
			return b.send(Recheck{On: "c-a", Commit: "c-b", Tree: "b"}).resealed()
		},
		"combined": func(b *bench) *bench {
			b.send(Approve{})
			return b.send(Combined{About: b.at(ForCombine), Base: "c-tip", BaseTree: "tip", Commit: "c-b", Tree: "b"}).resealed()
		},
	} {
		t.Run(name, func(t *testing.T) {
			if b := scores(change(reached(t)).green(), 65); b.Goal.Metric.Best != 65 || b.State != Review && b.Work.Purpose != ForLand {
				t.Errorf("still within the target: %s with %+v", b.State, b.Goal.Metric)
			}
			if b := scores(change(reached(t)).green(), 90); b.State == Review || b.Goal.Approval != nil {
				t.Errorf("short of the target: %s with %+v", b.State, b.Goal.Approval)
			}
		})
	}
	t.Run("a target that is met at the start", func(t *testing.T) {
		b := scores(measuring(t), 50).rests(Halted, ReasonAlreadyGreen, ExitHalted, "--target")
		scores(b.edits(func(s *Spec) { s.Target = "40" }).send(Resume{}), 50).at(ForBuild)
	})
	t.Run("a command that gives no number can be mended", func(t *testing.T) {
		b := measuring(t).end(ForMeasure, Result{}).rests(Halted, ReasonSetup, ExitHalted, "rondo edit fix")
		b.edits(func(s *Spec) { s.Pick = `(\d+) ns` }).send(Resume{}).at(ForMeasure)
	})
}

var noiseLoops = flag.Int("noise-loops", 1000, "how many loops to simulate on pure noise")

// With noise and no real gain, about one attempt in two beats the baseline.
func TestNoiseIsNotKeptAsAGain(t *testing.T) {
	random, kept := rand.New(rand.NewPCG(1, 0)), 0
	loops, attempts := *noiseLoops, 10
	for range loops {
		b := draft(t, goalSpec(func(s *Spec) { s.Check, s.Minimize, s.MaxIterations = nil, "bench", attempts })).send(Start{Sealing: &baseSealing})
		for b.Work != nil {
			r := snapshot(fmt.Sprint("t", b.Work.Number))
			if r.Checks = []CheckResult{{Passed: true}}; b.Work.Purpose == ForMeasure {
				for range b.Work.Samples {
					r.Checks[0].Values = append(r.Checks[0].Values, 100+5*random.NormFloat64())
				}
			}
			b.end(b.Work.Purpose, r)
		}
		if b.counted(attempts); b.Goal.Metric.gained() {
			kept++
		}
	}
	if t.Logf("%d of %d loops took noise for a gain", kept, loops); kept*500 > loops {
		t.Error("that is more than one in 500")
	}
}
