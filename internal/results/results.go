// Package results holds what test runners said of each test, and compares one
// run of the tests with another. It does no I/O.
package results

// Outcome is what happened to one test.
type Outcome string

// The outcomes. A test that was expected to fail, and did, counts as skipped.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// ID tells one test from another. Two tests can have the same ID, so lists of
// them are compared by counting.
type ID struct {
	// File is the test's file, or the folder of its package, from the top of the
	// project. It is empty if the runner names neither.
	File  string `json:"file,omitempty"`
	Suite string `json:"suite,omitempty"`
	// Name is empty for a test that its runner only counted.
	Name string `json:"name,omitempty"`
}

// Test is one run of one test.
type Test struct {
	ID
	Outcome Outcome `json:"outcome"`
}

// Report is what the runners in one check said.
type Report struct {
	// Runners names the runners that were seen, such as "pytest".
	Runners []string `json:"runners,omitempty"`
	Tests   []Test   `json:"tests,omitempty"`
	// Unloaded lists the files and packages that could not be built or loaded,
	// so that their tests are unknown. They are written as in ID.File.
	Unloaded []string `json:"unloaded,omitempty"`
	// Empty lists, in the same way, those that loaded and hold no test.
	Empty []string `json:"empty,omitempty"`
	// Unfinished is set if a runner ended without its summary.
	Unfinished bool `json:"unfinished,omitempty"`
	// Only is set if a runner ran this part of its tests, and left out others.
	Only *Part `json:"only,omitempty"`
	// Unreadable says why a report file could not be read, if one could not.
	Unreadable string `json:"unreadable,omitempty"`
}
