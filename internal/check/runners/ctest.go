package runners

import (
	"regexp"
	"strings"

	"github.com/rondo/rondo/internal/results"
)

const ctestName = "ctest"

// ctest reads the output of CTest. The Makefiles that CMake writes start it by its full path.
type ctest struct{}

func (ctest) attach(p *plan) {
	p.wrappers["ctest"] = func(c *call) int { return c.tee(&ctestParser{emit: c.record()}) }
	p.parsers[ctestName] = func(_ origin, emit emitFunc) parser { return &ctestParser{emit: emit} }
	// CMake stores the paths of the programs that it finds, so it must not find a wrapper.
	p.wrappers["cmake"] = nil
}

var (
	ctestResult  = regexp.MustCompile(`^ *(?:\d+/\d+ +)?Test +#(\d+): (.*?) \.*(?:   |\*\*\*)(\w.*?) +[\d.]+ sec$`)
	ctestSummary = regexp.MustCompile(`^\d+% tests passed`)
)

type ctestParser struct {
	emit emitFunc
	// depth is above one inside the output of a test that runs CTest itself.
	depth int
	// tests holds the latest result for each number, since --repeat runs a test again.
	tests map[string]event
	held  budget
}

func (p *ctestParser) line(text string) {
	switch {
	case strings.HasPrefix(text, "Test project /"):
		p.depth++
		if p.depth == 1 {
			p.tests = map[string]event{}
			p.emit.start(ctestName)
		}
	case p.depth == 0:
	case strings.HasPrefix(text, "No tests were found"):
		p.endProject(foundNone, finished)
	case strings.HasPrefix(text, "Total Tests: "), text == "All Labels:", text == "No Labels Exist":
		p.endProject(ignored)
	case ctestSummary.MatchString(text):
		p.endProject(finished)
	case p.depth == 1:
		match := ctestResult.FindStringSubmatch(text)
		if match != nil && p.held.take(results.ID{Name: match[2]}) {
			p.tests[match[1]] = event{ctestOutcome(match[3]), results.ID{Name: match[2]}}
		}
	}
}

func ctestOutcome(status string) kind {
	switch status {
	case "Passed":
		return passed
	case "Skipped", "Not Run (Disabled)":
		return skipped
	}
	return failed
}

func (p *ctestParser) endProject(marks ...kind) {
	p.depth--
	if p.depth > 0 {
		return
	}
	p.end()
	for _, k := range marks {
		p.emit.mark(k)
	}
}

func (p *ctestParser) end() {
	for _, e := range p.tests {
		p.emit(e)
	}
	p.tests = nil
}
