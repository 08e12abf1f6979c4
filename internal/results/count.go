package results

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/text"
)

// String names a test for a person: by its suite and name, and its file if there is one.
func (id ID) String() string {
	name := strings.TrimSpace(id.Suite + " " + id.Name)
	switch {
	case id.Name == "":
		return "a test that its runner does not name"
	case id.File == "" || id.File == ".":
		return name
	}
	return name + " (" + id.File + ")"
}

// In reports whether the test lies in a file or folder.
func (id ID) In(place string) bool { return withinAny(id.File, []string{place}) }

// withinAny takes the place "." for the whole project.
func withinAny(file string, places []string) bool {
	return slices.Contains(places, ".") || text.Within(file, places...)
}

// With returns the tests that had an outcome.
func (r Report) With(o Outcome) []ID {
	var ids []ID
	for _, t := range r.Tests {
		if t.Outcome == o {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

// Ran reports whether any test passed or failed.
func (r Report) Ran() bool {
	return slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Outcome != Skipped })
}

// Failures names the failed tests, and the files that did not load.
func (r Report) Failures() []string { return r.FailuresSince(Report{}) }

// FailuresSince is Failures without those that an earlier run had too.
func (r Report) FailuresSince(earlier Report) []string {
	before, now := earlier.tally(), r.tally()
	var ids []ID
	for _, id := range sorted(now) {
		ids = repeat(ids, id, now[id].failed-before[id].failed)
	}
	names := Names(ids)
	for _, place := range r.Unloaded {
		if !slices.Contains(earlier.Unloaded, place) {
			names = append(names, place+" (does not load)")
		}
	}
	return names
}

// Names gives each test's name.
func Names(ids []ID) []string {
	var names []string
	for _, id := range ids {
		names = append(names, id.String())
	}
	return names
}

// counts says how often one ID had each outcome.
type counts struct{ passed, failed, skipped int }

func (c counts) ran() int { return c.passed + c.failed }
func (c counts) all() int { return c.ran() + c.skipped }

type tally map[ID]counts

func (r Report) tally() tally {
	t := tally{}
	for _, test := range r.Tests {
		c := t[test.ID]
		switch test.Outcome {
		case Passed:
			c.passed++
		case Failed:
			c.failed++
		case Skipped:
			c.skipped++
		}
		t[test.ID] = c
	}
	return t
}

// sorted returns the IDs that any of the tallies has.
func sorted(tallies ...tally) []ID {
	all := tally{}
	for _, t := range tallies {
		maps.Copy(all, t)
	}
	return slices.SortedFunc(maps.Keys(all), func(a, b ID) int {
		return cmp.Or(strings.Compare(a.File, b.File), strings.Compare(a.Suite, b.Suite), strings.Compare(a.Name, b.Name))
	})
}

// repeat appends an ID n times, or not at all if n is not above zero.
func repeat(ids []ID, id ID, n int) []ID {
	for range n {
		ids = append(ids, id)
	}
	return ids
}

// Union joins what two checks said. An item is there as often as in the list that has
// it most, except for tests without a name, which cannot be told apart.
func Union[T comparable](first, second []T) []T {
	var unnamed T
	have := map[T]int{}
	for _, item := range first {
		have[item]++
	}
	all := slices.Clone(first)
	for _, item := range second {
		have[item]--
		if have[item] < 0 || item == unnamed {
			all = append(all, item)
		}
	}
	return all
}

// WithoutFailuresIn returns the report with no failure in some files, or in their packages.
func (r Report) WithoutFailuresIn(files []string) Report {
	holds := func(place string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return file == place || path.Dir(file) == place })
	}
	r.Tests = slices.Clone(r.Tests)
	for i, t := range r.Tests {
		if t.Outcome == Failed && holds(t.File) {
			r.Tests[i].Outcome = Passed
		}
	}
	r.Unloaded = slices.DeleteFunc(slices.Clone(r.Unloaded), holds)
	return r
}

// FailsWhatPassed reports whether a test that passed in an earlier run has failed in this one.
func (r Report) FailsWhatPassed(earlier Report) bool {
	now := r.tally()
	for id, before := range earlier.tally() {
		if now[id].passed < before.passed && now[id].failed > before.failed {
			return true
		}
	}
	return false
}

// Regressions is FailuresSince without the tests that the earlier run never came to, because a file did not load.
func (r Report) Regressions(earlier Report) []string {
	r.Tests = slices.DeleteFunc(slices.Clone(r.Tests), func(t Test) bool {
		return withinAny(t.File, earlier.Unloaded) || len(earlier.Unloaded) > 0 && !earlier.Ran()
	})
	return r.FailuresSince(earlier)
}
