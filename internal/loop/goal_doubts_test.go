package loop

import (
	"testing"

	"github.com/rondo/rondo/internal/results"
)

// testedInPart ends a round with the originals that was to run only the file f.
func (b *goalStory) testedInPart(tests string) *goalStory {
	b.t.Helper()
	r := ran(tests)
	r.Touched = []string{"f"}
	r.Checks[0].Report.Only = results.PartOf([]results.ID{{File: "f"}})
	return b.end(StepOriginals, r)
}

func TestARoundOfSomeTestsIsBelievedOnlyIfNothingIsAmiss(t *testing.T) {
	green := func(t *testing.T) *goalStory {
		return fromASentence(t, "f/a f/b g/c").build("a").tested(StepRound, "f/a f/b g/c")
	}
	t.Run("all pass", func(t *testing.T) {
		green(t).testedInPart("f/a f/b").judge(true).shows("3 tests pass, as before", "The judge finds the goal met")
	})
	t.Run("one fails only without the other files", func(t *testing.T) {
		green(t).testedInPart("f/a -f/b").testedOriginals("f/a f/b g/c").judge(true).
			shows("3 tests pass, as before", "The judge finds the goal met")
	})
	t.Run("one fails with them too", func(t *testing.T) {
		green(t).testedInPart("f/a -f/b").testedOriginals("f/a -f/b g/c").shows("2 tests pass, as before", "1 test changed: b (f)")
	})
	t.Run("one does not run", func(t *testing.T) { green(t).testedInPart("f/a").at(StepOriginals) })
}
