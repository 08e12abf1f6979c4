package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rondo/rondo/internal/loop"
)

const (
	// maxReportNames bounds the test names of one report, in bytes.
	maxReportNames = 16 << 20
	// maxNamed is how many tests of each sort the feedback names.
	maxNamed = 15
)

// outcome is in rising order of weight, for a test that is reported twice.
type outcome int

const (
	missing outcome = iota
	passed
	skipped
	failed
	// broken is a failure under a name that is no test's, such as a file that
	// does not compile. It must stay off the roster: once mended, it is not named.
	broken
)

// report is what a test runner said of each test, whatever its format.
type report struct {
	roster []string
	tests  map[string]outcome
	size   int
	// problem says why the report as a whole cannot be believed.
	problem string
	notes   []string
}

func newReport(roster []string) report { return report{roster: roster, tests: map[string]outcome{}} }

// record reports whether there was room for the name.
func (r *report) record(name string, o outcome) bool {
	if _, known := r.tests[name]; !known {
		if r.size += len(name) + 1; r.size > maxReportNames {
			r.problem = fmt.Sprintf("its report has over %d MiB of test names", maxReportNames>>20)
			return false
		}
	}
	r.tests[name] = max(r.tests[name], o)
	return true
}

// judge passes a report in which some test passed, none failed, and every one
// on the roster passed. With no roster it names the tests for one, leaving out
// the skipped: they may never run on this machine.
func (r *report) judge(result *loop.CheckResult) (cause string) {
	if r.problem != "" {
		r.notes = []string{"The check failed because " + r.problem + "."}
		return r.problem
	}
	var ran, failing, absent []string
	for _, name := range slices.Sorted(maps.Keys(r.tests)) {
		o := r.tests[name]
		if o == passed || o == failed {
			ran = append(ran, name)
		}
		if o >= failed {
			failing = append(failing, name)
		}
	}
	for _, name := range r.roster {
		if o := r.tests[name]; o == missing || o == skipped {
			absent = append(absent, name)
		}
	}
	if len(r.roster) == 0 {
		result.Tests = ran
	}
	r.notes = append(list("Failed:", failing), list("Must pass, but skipped or not run:", absent)...)
	switch {
	case len(failing) > 0:
		return loop.Count(len(failing), "test") + " failed"
	case len(absent) > 0:
		return loop.Count(len(absent), "test") + " did not run"
	case len(ran) == 0:
		return "its report shows no test that ran"
	}
	return ""
}

func (r *report) explain() []string { return r.notes }

func list(title string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	lines := []string{title}
	for _, name := range names[:min(len(names), maxNamed)] {
		lines = append(lines, "  "+name)
	}
	if more := len(names) - maxNamed; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines
}
