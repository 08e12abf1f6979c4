package results

import "slices"

// Runs holds three runs of one check.
type Runs struct {
	// Baseline ran before any work. BaselinePassed says that it got to its end,
	// so that it lists every test that there was.
	Baseline       Report
	BaselinePassed bool
	// Work ran on the agent's files.
	Work Report
	// Originals ran on the agent's code with the original tests. OriginalsFailed
	// says that it may have stopped early.
	Originals       Report
	OriginalsFailed bool
	// Waived holds the tests of the files that the person has unlocked.
	Waived []ID
}

// Comparison says what the agent's work did to the tests.
type Comparison struct {
	// Added tests are new, and pass. Mended ones pass, and did not at the baseline.
	Added, Mended []ID
	// AddedSkipped tests are new, and do not run.
	AddedSkipped []ID
	// Edited tests pass only in the form that the agent gave them.
	Edited []ID
	// Renamed tests were renamed or removed, and their originals still pass.
	Renamed []ID
	// Removed tests no longer run, and their originals fail or do not run either.
	Removed []ID
	// Skipped tests were not added by the agent, and were not skipped before.
	Skipped []ID
	// Broken files and packages load only in the form that the agent gave them.
	Broken []string
	// Unmended ones did not load at the baseline. They do now, but no test in them passes.
	Unmended []string
}

// Compare works out what became of each test.
func Compare(runs Runs) Comparison {
	c := Comparison{Unmended: runs.unmended()}
	for _, place := range runs.Originals.Unloaded {
		if !slices.Contains(runs.Work.Unloaded, place) {
			c.Broken = append(c.Broken, place)
		}
	}
	runs = runs.comparable()
	waived := map[ID]bool{}
	for _, id := range runs.Waived {
		waived[id] = true
	}
	baseline, work, originals := runs.Baseline.tally(), runs.Work.tally(), runs.Originals.tally()
	for _, id := range sorted(baseline, work, originals) {
		b, w, o := baseline[id], work[id], originals[id]
		existed := b.all()
		if !runs.BaselinePassed {
			existed = max(existed, o.all())
		}
		added := min(w.passed, max(w.all()-existed, 0))
		c.Added = repeat(c.Added, id, added)
		if existed == 0 {
			c.AddedSkipped = repeat(c.AddedSkipped, id, w.skipped)
		}
		c.Mended = repeat(c.Mended, id, w.passed-added-b.passed)
		if existed == 0 && o.failed == 0 || waived[id] {
			continue
		}

		skipped := max(o.skipped, min(w.skipped, existed-w.ran())) - b.skipped
		c.Skipped = repeat(c.Skipped, id, skipped)
		if skipped > 0 {
			continue
		}
		gone := max(existed-w.all(), 0)
		edited := min(o.failed-w.failed, w.passed)
		c.Edited = repeat(c.Edited, id, edited)
		removed := min(gone, o.failed)
		// A run that failed may have stopped before it came to a test that is still there.
		if notRun := b.ran() - o.ran(); notRun > 0 && (gone > 0 || !runs.OriginalsFailed) {
			removed += notRun
		}
		c.Removed = repeat(c.Removed, id, removed)
		if b.all() > 0 || withinAny(id.File, runs.Baseline.Unloaded) {
			c.Renamed = repeat(c.Renamed, id, min(gone-removed, o.passed))
		}
	}
	c.Added = withoutMoved(c.Added, c.Renamed)
	return c
}

// withoutMoved leaves out the tests that are new only in their file.
func withoutMoved(added, gone []ID) []ID {
	moved := map[ID]int{}
	for _, id := range gone {
		moved[ID{Name: id.Name}]++
	}
	return slices.DeleteFunc(added, func(id ID) bool {
		name := ID{Name: id.Name}
		moved[name]--
		return moved[name] >= 0
	})
}

// Merge adds what another check showed. A test that both ran counts once.
func (c *Comparison) Merge(other Comparison) {
	c.Added, c.Mended = Union(c.Added, other.Added), Union(c.Mended, other.Mended)
	c.AddedSkipped, c.Skipped = Union(c.AddedSkipped, other.AddedSkipped), Union(c.Skipped, other.Skipped)
	c.Edited = Union(c.Edited, other.Edited)
	c.Renamed, c.Removed = Union(c.Renamed, other.Renamed), Union(c.Removed, other.Removed)
	c.Broken = Union(c.Broken, other.Broken)
}

func (runs Runs) unmended() (places []string) {
	o := runs.Originals
	for _, place := range runs.Baseline.Unloaded {
		// A failure in there means that the originals are a test change, which is another matter.
		runsTests := slices.ContainsFunc(o.Tests, func(t Test) bool { return t.Outcome != Skipped && (t.In(place) || t.Name == "") })
		waived := slices.ContainsFunc(runs.Waived, func(id ID) bool { return id.In(place) })
		if !runsTests && !waived && !runs.OriginalsFailed && !withinAny(place, o.Unloaded) && !withinAny(place, o.Empty) {
			places = append(places, place)
		}
	}
	return places
}

// comparable drops every name if some tests have none. A runner that gives
// totals still names its failures, so one test can have a name in only one run.
func (runs Runs) comparable() Runs {
	reports := []*Report{&runs.Baseline, &runs.Work, &runs.Originals}
	if !slices.ContainsFunc(reports, func(r *Report) bool { return r.onlyTotals() }) {
		return runs
	}
	for _, r := range reports {
		*r = r.withoutNames()
	}
	if len(runs.Waived) > 0 {
		runs.Waived = []ID{{}}
	}
	return runs
}

func (r Report) onlyTotals() bool {
	return slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Name == "" })
}

func (r Report) withoutNames() Report {
	r.Tests = slices.Clone(r.Tests)
	for i := range r.Tests {
		r.Tests[i].ID = ID{}
	}
	return r
}

// Prove says what became of the added tests in a run without the change that
// they test: which failed, and which could not even be built or loaded.
func Prove(added []ID, without Report) (failed, unbuilt []ID) {
	if slices.Contains(added, ID{}) {
		without = without.withoutNames()
	}
	outcomes := without.tally()
	for _, id := range added {
		switch c := outcomes[id]; {
		case c.failed > 0:
			failed = append(failed, id)
			c.failed--
			outcomes[id] = c
		case c.all() == 0 && (withinAny(id.File, without.Unloaded) || !without.Ran()):
			unbuilt = append(unbuilt, id)
		}
	}
	return failed, unbuilt
}
