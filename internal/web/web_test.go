package web

import (
	"fmt"
	"maps"
	"testing"

	"github.com/rondo/rondo/internal/loop"
)

func TestIterationsBeginAgainAfterStartingOver(t *testing.T) {
	round := func(purpose loop.StepKind, number int, passed bool) loop.Record {
		result := loop.Result{Checks: []loop.CheckResult{{ID: 1, Passed: passed}}}
		return loop.Record{ActiveStep: loop.ActiveStep{Kind: purpose, Number: number}, Result: &result}
	}
	got := iterations([]loop.Record{
		round(loop.StepBaseline, 0, false), round(loop.StepRound, 1, true), round(loop.StepRound, 2, true),
		round(loop.StepBaseline, 0, false), round(loop.StepRound, 1, true), round(loop.StepOriginals, 1, false),
	})
	if len(got) != 2 || len(got[1].steps) != 2 || !maps.Equal(got[1].results, map[int]loop.Status{1: loop.Failed}) {
		t.Errorf("the iterations are %+v", got)
	}
}

func TestAttemptsStepOnlyAtKeptOnes(t *testing.T) {
	attempts := []loop.Attempt{{Value: new(12.0)}, {}, {Value: new(8.0), Kept: true}, {Value: new(9.0)}}
	c := chartAttempts(loop.Metric{Baseline: 10, Attempts: attempts})
	var got string
	for _, d := range c.dots {
		got += fmt.Sprintf("%s %s; ", d.class, d.y)
	}
	want := "baseline 50.00%; dropped 0.00%; unmeasured 50.00%; kept 100.00%; dropped 75.00%; "
	if got != want || c.best[len(c.best)-1].y2 != "100.00%" {
		t.Errorf("the dots are %q, want %q; the best ends at %v", got, want, c.best)
	}
}
