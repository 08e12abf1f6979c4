package results

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func unnamed(o Outcome, n int) []Test { return slices.Repeat([]Test{{Outcome: o}}, n) }

func TestARunnerThatNamesOnlyItsFailuresIsComparedByTotals(t *testing.T) {
	before := Report{Tests: append(unnamed(Passed, 2), Test{ID{Name: "week"}, Failed})}
	for passing, want := range map[int][2]int{2: {0, 1}, 3: {0, 0}} {
		now := Report{Tests: unnamed(Passed, passing)}
		c := Compare(Runs{Baseline: before, Work: now, Originals: now})
		if got := [2]int{len(c.Added), len(c.Removed)}; got != want {
			t.Errorf("with %d passing, %v are added and removed; want %v", passing, got, want)
		}
	}
}

func TestARunThatStopsAtItsFirstFailureRemovesNothing(t *testing.T) {
	all := Report{Tests: []Test{{ID{Name: "a"}, Passed}, {ID{Name: "b"}, Passed}}}
	stopped := Report{Tests: []Test{{ID{Name: "a"}, Failed}}}
	if c := Compare(Runs{Baseline: all, BaselinePassed: true, Work: all, Originals: stopped, OriginalsFailed: true}); len(c.Edited) != 1 ||
		len(c.Removed) != 0 {
		t.Errorf("with the originals: %+v", c)
	}
	if c := Compare(Runs{Baseline: stopped, Work: all, Originals: all}); len(c.Added) != 0 || len(c.Mended) != 2 {
		t.Errorf("at the baseline: %+v", c)
	}
}

// Whatever the three runs say, a test that passed before and does not pass with
// the originals is either a change, or a failure of the agent's own round.
func TestNoTestIsLostUnnoticed(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "5000"} {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	test := rapid.Custom(func(t *rapid.T) Test {
		name := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "name")
		return Test{ID{Name: name}, rapid.SampledFrom([]Outcome{Passed, Passed, Failed, Skipped}).Draw(t, "outcome")}
	})
	rapid.Check(t, func(t *rapid.T) {
		report := func(label string) Report { return Report{Tests: rapid.SliceOfN(test, 0, 5).Draw(t, label)} }
		runs := Runs{Baseline: report("baseline"), Work: report("work"), Originals: report("originals")}
		runs.BaselinePassed = len(runs.Baseline.Failures()) == 0
		if len(runs.Originals.FailuresSince(runs.Baseline)) > 0 {
			return // The rules fail the check for that.
		}
		c := Compare(runs)
		originals := runs.Originals.tally()
		for id, before := range runs.Baseline.tally() {
			if originals[id].passed < before.passed && !slices.Contains(slices.Concat(c.Edited, c.Removed, c.Skipped), id) {
				t.Fatalf("%s was lost: %+v", id, c)
			}
		}
	})
}
