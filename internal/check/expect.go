package check

import (
	"bufio"
	"io"
	"regexp"

	"github.com/rondo/rondo/internal/loop"
)

// expectation matches a pattern against the whole output as it streams by.
type expectation struct {
	*io.PipeWriter
	pattern string
	verdict chan bool
	matched bool
}

func newExpectation(re *regexp.Regexp, pattern string) *expectation {
	from, to := io.Pipe()
	e := &expectation{PipeWriter: to, pattern: pattern, verdict: make(chan bool, 1)}
	go func() {
		e.verdict <- re.MatchReader(bufio.NewReaderSize(from, 32<<10))
		_, _ = io.Copy(io.Discard, from)
	}()
	return e
}

func (e *expectation) conclude(*loop.CheckResult) string {
	e.Close()
	e.matched = <-e.verdict
	if e.matched {
		return ""
	}
	return "the output was not as expected"
}

func (e *expectation) explain() []string {
	if e.matched {
		return nil
	}
	return []string{"The output must match: " + e.pattern}
}
