package results

import (
	"slices"
	"strings"
)

// Part selects the tests of a check that a round needs to run. A runner may run more.
type Part struct {
	// Tests holds whole files, which have no Name, and single tests, which stand for their subtests too.
	Tests []ID `json:"tests"`
}

// maxPart keeps a part small enough for a command line. With more tests, little time would be saved.
const maxPart = 1000

// PartOf returns nil, which stands for every test, if the tests are too many or one of them has no known file.
func PartOf(tests []ID) *Part {
	part := &Part{Tests: []ID{}}
	seen := map[ID]bool{}
	for _, id := range tests {
		id = id.topLevel()
		if id.File == "" || len(part.Tests) == maxPart {
			return nil
		}
		if !seen[id] {
			seen[id] = true
			part.Tests = append(part.Tests, id)
		}
	}
	return part
}

// topLevel returns the test that a subtest belongs to, by the way in which Go names them.
func (id ID) topLevel() ID {
	name, _, _ := strings.Cut(id.Name, "/")
	return ID{File: id.File, Name: name}
}

// selector returns a function that reports whether a test is in the part.
func (p *Part) selector() func(ID) bool {
	selected := map[ID]bool{}
	for _, id := range p.Tests {
		selected[id] = true
	}
	return func(id ID) bool { return selected[ID{File: id.File}] || selected[id.topLevel()] }
}

// NewlyPassing returns the tests that pass, and did not in an earlier run.
func (r Report) NewlyPassing(earlier Report) (ids []ID) {
	before, now := earlier.tally(), r.tally()
	for _, id := range sorted(now) {
		if now[id].passed > before[id].passed {
			ids = append(ids, id)
		}
	}
	return ids
}

// NewTests returns those of them that the earlier run did not have at all.
func (r Report) NewTests(earlier Report) []ID {
	before, now := earlier.tally(), r.tally()
	return slices.DeleteFunc(r.NewlyPassing(earlier), func(id ID) bool { return now[id].all() <= before[id].all() })
}

// ComparableInPart reports whether two runs list their tests so fully that a part of a third can be compared with them.
func (r Report) ComparableInPart(other Report) bool {
	return r.Ran() && other.Ran() && !r.onlyTotals() && !other.onlyTotals() && slices.Equal(r.Unloaded, other.Unloaded)
}

// RanItsPart reports whether a run of a part has run every test of it that an earlier, whole run did.
func (r Report) RanItsPart(earlier Report) bool {
	selected, now := r.Only.selector(), r.tally()
	for id, before := range earlier.tally() {
		if selected(id) && now[id].ran() < before.ran() {
			return false
		}
	}
	return true
}

// FilledFrom completes a run of a part with what a whole run showed of the other tests.
func (r Report) FilledFrom(whole Report) Report {
	if r.Only == nil {
		return r
	}
	selected, ran := r.Only.selector(), r.tally()
	others := slices.DeleteFunc(slices.Clone(whole.Tests), func(t Test) bool { return selected(t.ID) || ran[t.ID].all() > 0 })
	r.Tests = slices.Concat(r.Tests, others)
	r.Unloaded = Union(r.Unloaded, whole.Unloaded)
	r.Only = nil
	return r
}
