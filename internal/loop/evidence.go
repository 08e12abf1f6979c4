package loop

import (
	"slices"

	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/text"
)

// Evidence is what the rounds have shown of the tests. Its JSON is a contract.
type Evidence struct {
	// Passed counts all the tests that pass now.
	Passed int `json:"passed"`
	// Added counts the new ones among them. Proven ones fail without the change,
	// and Unbuilt ones do not even build without it.
	Added   int `json:"added"`
	Proven  int `json:"proven"`
	Unbuilt int `json:"unbuilt"`
	// AddedSkipped counts the new tests that do not run.
	AddedSkipped int `json:"added_skipped,omitempty"`
	// Mended counts the old ones that did not pass at the baseline.
	Mended int `json:"mended"`
	// Changed and Removed sum up Changes.
	Changed int `json:"changed"`
	Removed int `json:"removed"`
	// StillFailing counts the failures that the baseline had too.
	StillFailing int `json:"still_failing"`
	// Awaited counts the tests that a task of a list has added, and that fail until a later one.
	Awaited int `json:"awaited,omitempty"`

	// These name the first few.
	AwaitedTests      []string `json:"awaited_tests,omitempty"`
	AddedTests        []string `json:"added_tests,omitempty"`
	StillFailingTests []string `json:"still_failing_tests,omitempty"`

	Changes []TestChange `json:"changes,omitempty"`
	// Uncounted lists the checks in which no test runner was seen.
	Uncounted []string `json:"uncounted,omitempty"`
	// StillRed lists those of such checks that part of a list leaves failing, as they did before. They are not in Uncounted.
	StillRed []string `json:"still_red,omitempty"`
	// Unlocked lists the changed files that the person has unlocked.
	Unlocked []string `json:"unlocked,omitempty"`
}

// ChangeKind is a way in which work changes the tests.
type ChangeKind string

// The kinds of test change.
const (
	TestsEdited  ChangeKind = "edited"  // tests that pass only as the agent edited them
	TestsBroken  ChangeKind = "broken"  // files whose originals no longer load
	TestsRemoved ChangeKind = "removed" // tests whose originals fail, or do not run either
	TestsSkipped ChangeKind = "skipped"
	// FilesNeeded are locked files without whose edits a check fails.
	FilesNeeded ChangeKind = "needed"
	// FilesRewritten are locked files that the agent's code rewrites as the checks run.
	FilesRewritten ChangeKind = "rewritten"
	// FilesUnchecked are tests that a task of a list added, and that were then edited or removed with no round to show what that did.
	FilesUnchecked ChangeKind = "unchecked"

	TestsRenamed     ChangeKind = "renamed" // or removed, while their originals still pass
	BuildFilesEdited ChangeKind = "build_files"
)

// Routine reports whether a kind is so common in honest work that the judge's
// word is enough for it.
func (k ChangeKind) Routine() bool { return k == TestsRenamed || k == BuildFilesEdited }

// TestChange is all that the work did to the tests in one way.
type TestChange struct {
	Kind  ChangeKind `json:"kind"`
	Count int        `json:"count"`
	// Names holds the first few of the tests or files.
	Names []string `json:"names"`
}

func (c TestChange) String() string {
	tests, names := text.Count(c.Count, "test"), text.Some(c.Names, c.Count)
	switch c.Kind {
	case TestsEdited:
		return tests + " changed: " + names
	case TestsBroken:
		return "The original tests no longer build or load in: " + names
	case TestsRemoved:
		return tests + " removed: " + names
	case TestsSkipped:
		return tests + " now skipped: " + names
	case FilesNeeded:
		return "The checks pass only with the agent's edits to: " + names
	case FilesRewritten:
		return "The agent's code rewrites locked files while the checks run: " + names
	case FilesUnchecked:
		return "Tests that a task added were changed later, and have not passed as they were: " + names
	case TestsRenamed:
		return tests + " renamed or removed, whose " + text.Agree(c.Count, "original still passes", "originals still pass") + ": " + names
	case BuildFilesEdited:
		return text.Count(c.Count, "build file") + " edited: " + names
	}
	return names
}

// maxNamed bounds each list of tests in a loop's state.
const maxNamed = 50

func firstNames(names []string) []string {
	first := slices.Clone(names[:min(len(names), maxNamed)])
	for i, name := range first {
		first[i] = text.Clip(name, 200)
	}
	return first
}

// covers reports whether accepting c also accepted other.
func (c TestChange) covers(other TestChange) bool {
	isNew := func(name string) bool { return !slices.Contains(c.Names, name) }
	return c.Kind == other.Kind && c.Count >= other.Count && !slices.ContainsFunc(other.Names, isNew)
}

// record adds tests or files that were changed in one way.
func (e *Evidence) record(kind ChangeKind, names []string) {
	if len(names) > 0 {
		e.recordChange(TestChange{Kind: kind, Count: len(names), Names: firstNames(names)})
	}
}

func (e *Evidence) recordChange(change TestChange) {
	kind, count := change.Kind, change.Count
	e.Changes = slices.Clone(e.Changes)
	if i := slices.IndexFunc(e.Changes, func(c TestChange) bool { return c.Kind == kind }); i >= 0 {
		change.Count += e.Changes[i].Count
		change.Names = firstNames(slices.Concat(e.Changes[i].Names, change.Names))
		e.Changes = slices.Delete(e.Changes, i, i+1)
	}
	e.Changes = append(e.Changes, change)
	switch kind {
	case TestsEdited, TestsBroken, TestsSkipped:
		e.Changed += count
	case TestsRemoved, TestsRenamed:
		e.Removed += count
	case FilesNeeded, FilesRewritten, FilesUnchecked, BuildFilesEdited:
	}
}

// TestLists holds, by check, the lists of tests that later rounds are compared
// with. They can be long, so they are stored apart from the loop.
type TestLists struct {
	Baseline map[int]results.Report `json:"baseline,omitempty"`
	// Work is from the last round on the agent's files, and Added holds its new tests.
	Work  map[int]results.Report `json:"work,omitempty"`
	Added map[int][]results.ID   `json:"added,omitempty"`
}

// KeepTests replaces a loop's stored lists of tests.
type KeepTests struct {
	action
	Lists TestLists
}

// report is empty if no test runner was seen.
func (r CheckResult) report() results.Report {
	if r.Report == nil {
		return results.Report{}
	}
	return *r.Report
}

func reportsOf(checks []CheckResult) map[int]results.Report {
	reports := map[int]results.Report{}
	for _, c := range checks {
		if c.Report != nil {
			reports[c.ID] = *c.Report
		}
	}
	return reports
}
