package runners

import (
	"fmt"

	"github.com/rondo/rondo/internal/results"
)

// An event is one thing that a runner said. Hooks and wrappers write events as
// lines of JSON, in one record file for each run. A file's path is absolute, or
// else from the top of the tree.
type event struct {
	Kind kind `json:"kind"`
	results.ID
}

type kind string

const (
	// started begins a run. Its Name is the runner's.
	started kind = "started"
	// finished says that the runner reached its summary.
	finished kind = "finished"
	// ignored says that the run was not meant to run tests, only to list or benchmark them.
	ignored kind = "ignored"

	// partial says that the runner leaves out the tests that are not wanted.
	partial kind = "partial"

	passed  = kind(results.Passed)
	failed  = kind(results.Failed)
	skipped = kind(results.Skipped)

	unloaded kind = "unloaded"
	empty    kind = "empty"
	// foundNone says that the runner failed because it found no test to run.
	foundNone kind = "found_none"
	// errored says that more went wrong than the failed tests show, or that a
	// failure kept other tests from running.
	errored kind = "errored"
)

type emitFunc func(event)

func (emit emitFunc) start(runner string)      { emit(event{started, results.ID{Name: runner}}) }
func (emit emitFunc) mark(k kind)              { emit(event{Kind: k}) }
func (emit emitFunc) file(k kind, path string) { emit(event{k, results.ID{File: path}}) }

// UnknownStatement is the Statement of a run that was read from the check's
// output or from report files.
const UnknownStatement = -1

// Run is what one invocation of a runner said.
type Run struct {
	results.Report
	// Statement is the index of the check's top-level statement that started it.
	Statement int
	// FoundNone is set if it failed because there was no test to run.
	FoundNone bool
	// Errored is set if more went wrong than Report shows.
	Errored bool
	ignored bool
	partial bool
}

const (
	// maxNames bounds the tests of one check, by the bytes in their names.
	maxNames = 16 << 20
	// eventCost is added to each, so that tests without names are bounded too.
	eventCost = 16
)

var tooManyTests = fmt.Sprintf("its tests have over %d MiB of names", maxNames>>20)

// A budget counts the bytes of the names that are held in memory.
type budget int

func (b *budget) take(id results.ID) bool {
	*b += budget(len(id.File) + len(id.Suite) + len(id.Name) + eventCost)
	return !b.spent()
}

func (b *budget) spent() bool { return *b > maxNames }

// A collector turns events into runs.
type collector struct {
	names  *namer
	budget budget
	runs   []*Run
}

// stream returns a function for the events of one source. They may be of
// several runs, one after the other.
func (c *collector) stream(statement int) emitFunc {
	var run *Run
	return func(e event) {
		if c.budget.spent() {
			return
		}
		if e.Kind != started {
			e.ID = c.names.stable(e.ID)
		}
		if !c.budget.take(e.ID) {
			return
		}
		if e.Kind == started {
			run = &Run{Statement: statement, Report: results.Report{Runners: []string{e.Name}, Unfinished: true}}
			c.runs = append(c.runs, run)
		} else if run != nil {
			run.add(e)
		}
	}
}

func (r *Run) add(e event) {
	switch e.Kind {
	case passed, failed, skipped:
		r.Tests = append(r.Tests, results.Test{ID: e.ID, Outcome: results.Outcome(e.Kind)})
	case unloaded:
		r.Unloaded = append(r.Unloaded, e.File)
	case empty:
		r.Empty = append(r.Empty, e.File)
	case foundNone:
		r.FoundNone = true
	case errored:
		r.Errored = true
	case finished:
		r.Unfinished = false
	case ignored:
		r.ignored = true
	case partial:
		r.partial = true
	default: // It says nothing about the outcome.
	}
}

// emitTotals stands in for tests that their runner only counted.
func emitTotals(emit emitFunc, id results.ID, totals map[kind]int) {
	for k, count := range totals {
		for range min(count, maxNames/eventCost+1) {
			emit(event{k, id})
		}
	}
}
