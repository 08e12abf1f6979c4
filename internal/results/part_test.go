package results

import (
	"slices"
	"strconv"
	"testing"
)

func TestAPartNamesEachTestOnceAndOnlyIfAllCanBeFound(t *testing.T) {
	sum := ID{File: "sum", Name: "TestSum"}
	if got := PartOf([]ID{{File: "sum", Name: "TestSum/small"}, sum}); !slices.Equal(got.Tests, []ID{sum}) {
		t.Errorf("a test and its subtest give %v", got.Tests)
	}
	if got := PartOf([]ID{sum, {Name: "in no file"}}); got != nil {
		t.Errorf("a test with no file gives %v, want every test", got)
	}
	var many []ID
	for i := range maxPart + 1 {
		many = append(many, ID{File: "sum", Name: strconv.Itoa(i)})
	}
	if PartOf(many) != nil {
		t.Error("too many tests for a command line are selected")
	}
}

func TestARunOfAPartIsCompletedOnlyWithTestsOutsideIt(t *testing.T) {
	in := func(file, name string, o Outcome) Test { return Test{ID{File: file, Name: name}, o} }
	baseline := Report{Tests: []Test{in("a", "old", Passed), in("a", "older", Passed), in("b", "other", Passed)}}
	work := Report{Tests: append(slices.Clone(baseline.Tests), in("a", "new", Passed))}
	part := Report{Tests: []Test{in("a", "old", Failed)}, Only: PartOf([]ID{{File: "a"}})}

	if got, want := part.FilledFrom(work).Tests, []Test{in("a", "old", Failed), in("b", "other", Passed)}; !slices.Equal(got, want) {
		t.Errorf("completed, it has %v, want %v", got, want)
	}
	if part.RanItsPart(baseline) {
		t.Error("a test of the part that did not run goes unnoticed")
	}
	part.Tests = append(part.Tests, in("a", "older", Passed))
	if !part.RanItsPart(baseline) {
		t.Error("a test outside the part is missed")
	}
}
