package check

import (
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/check/runners"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// maxNamed is how many tests of each sort the feedback names.
const maxNamed = 15

// A testReader judges a check by what its test runners said.
type testReader struct {
	*runners.Session
	mayRunNoTests bool

	runs []*runners.Run
	// report is nil if no runner was seen.
	report *results.Report
	cause  string
}

func (r Runner) newTestReader(c Check, scratch *os.Root, text io.Writer) (*testReader, error) {
	command := runners.Command{Line: c.Run, Tree: r.Dir, Folder: r.Folder, Env: r.Env, Scratch: scratch, Text: text, Only: c.Only}
	if c.Report == spec.ReportGoTest {
		command.GoEvents = true
	} else if c.Report != "" {
		command.JUnit = path.Join(r.Folder, c.Report)
	}
	session, err := runners.Start(command)
	return &testReader{Session: session, mayRunNoTests: c.MayRunNoTests}, err
}

func (t *testReader) conclude(result *loop.CheckResult) string {
	t.runs, t.report = t.Finish()
	result.Report = t.report
	if t.report == nil {
		return ""
	}
	switch failed := withOutcome(t.report, results.Failed); {
	case t.report.Unreadable != "":
		t.cause = t.report.Unreadable
	case t.report.Unfinished:
		t.cause = "the test runner ended without its summary"
	case len(failed) > 0:
		t.cause = text.Count(len(failed), "test") + " failed"
	case len(t.report.Unloaded) > 0:
		t.cause = "the tests in " + t.report.Unloaded[0] + " did not load"
	case len(withOutcome(t.report, results.Passed)) == 0 && !t.mayRunNoTests && t.report.Only == nil:
		t.cause = "no test ran"
	}
	return t.cause
}

func withOutcome(report *results.Report, outcome results.Outcome) (tests []results.Test) {
	for _, test := range report.Tests {
		if test.Outcome == outcome {
			tests = append(tests, test)
		}
	}
	return tests
}

func hasFailures(report *results.Report) bool {
	return len(report.Unloaded) > 0 || len(withOutcome(report, results.Failed)) > 0
}

// complete reports whether the report shows all that went wrong in the runners.
func (t *testReader) complete() bool {
	return t.report != nil && t.report.Unreadable == "" && !t.report.Unfinished &&
		!slices.ContainsFunc(t.runs, func(run *runners.Run) bool { return run.Errored })
}

// onlyTestsFailed reports whether failed tests and unloaded files account for
// every failed statement. A failure without a name could be that of any test.
func (t *testReader) onlyTestsFailed(failures []failure) bool {
	return t.complete() && hasFailures(t.report) &&
		!slices.ContainsFunc(withOutcome(t.report, results.Failed), func(test results.Test) bool { return test.Name == "" }) &&
		!slices.ContainsFunc(t.runs, func(run *runners.Run) bool { return run.FoundNone && !hasFailures(&run.Report) }) &&
		t.accountFor(failures, func(run *runners.Run) bool { return hasFailures(&run.Report) })
}

// onlyLacksTests reports whether the want of tests accounts for every failed statement.
func (t *testReader) onlyLacksTests(failures []failure) bool {
	return t.complete() && !hasFailures(t.report) && t.accountFor(failures, func(run *runners.Run) bool { return run.FoundNone })
}

// accountFor reports whether each failed statement started a run that explains its failure.
func (t *testReader) accountFor(failures []failure, explains func(*runners.Run) bool) bool {
	for _, f := range failures {
		explained := slices.ContainsFunc(t.runs, func(run *runners.Run) bool {
			own := run.Statement == f.statement || run.Statement == runners.UnknownStatement && len(failures) == 1
			return own && explains(run)
		})
		if !explained || f.status == loop.ExitNotFound {
			return false
		}
	}
	return true
}

func (t *testReader) explain() []string {
	if t.cause == "" {
		return nil
	}
	var failed []string
	for _, test := range withOutcome(t.report, results.Failed) {
		if test.Name != "" {
			parts := slices.DeleteFunc([]string{test.File, test.Suite, test.Name}, func(part string) bool { return part == "" || part == "." })
			failed = append(failed, strings.Join(parts, " > "))
		}
	}
	lines := append(list("Failed:", failed), list("Did not build or load:", t.report.Unloaded)...)
	switch {
	case t.report.Unreadable != "" || t.report.Unfinished:
		return slices.Insert(lines, 0, "The check failed because "+t.cause+".")
	case !hasFailures(t.report):
		return []string{"No test ran, and the check cannot pass until one does."}
	}
	return lines
}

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
