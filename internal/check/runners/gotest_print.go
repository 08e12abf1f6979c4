package runners

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
)

// maxHeld bounds the output that is held back for one package or test. More is printed at once.
const maxHeld = 4 << 20

// A goPrinter prints the events of "go test -json" as "go test" would have
// printed its results: package by package, and without -v only the failures.
type goPrinter struct {
	verbose bool
	// local is set when no package is named. Go then shows what passing tests print.
	local  bool
	failed bool
	// queue holds the packages that have not been printed in full, in the order of their start.
	queue []*goOutput
}

type goOutput struct {
	name  string
	text  bytes.Buffer
	ended bool
	// logs holds what each running test has logged, which is shown only if it fails.
	logs map[string]*bytes.Buffer
	// last is the latest text that belongs to no test. In the end it is the package's result.
	last string
	// inLog is set while a long line of a log is continued in the next event.
	inLog bool
}

func (p *goPrinter) print(e goEvent) {
	if e.Package == "" {
		_, _ = io.WriteString(os.Stderr, e.Output)
		return
	}
	i := slices.IndexFunc(p.queue, func(o *goOutput) bool { return o.name == e.Package && !o.ended })
	if i < 0 {
		i = len(p.queue)
		p.queue = append(p.queue, &goOutput{name: e.Package, logs: map[string]*bytes.Buffer{}})
	}
	o := p.queue[i]
	if _, ends := goOutcomes[e.Action]; ends && e.Test == "" {
		o.ended = true
		p.failed = p.failed || e.Action == "fail"
		if e.Action != "fail" && !p.verbose && !p.local {
			o.text.Reset()
			o.text.WriteString(o.last)
		}
	} else if p.verbose {
		o.text.WriteString(e.Output)
	} else {
		o.addQuietly(e)
	}
	if o.text.Len() > maxHeld {
		_, _ = o.text.WriteTo(os.Stdout)
	}
	for len(p.queue) > 0 && (p.queue[0].ended || p.verbose || p.local) {
		_, _ = p.queue[0].text.WriteTo(os.Stdout)
		if !p.queue[0].ended {
			break
		}
		p.queue = p.queue[1:]
	}
}

// addQuietly leaves out what only -v prints, and puts a failed test's log below its name.
func (o *goOutput) addQuietly(e goEvent) {
	status := strings.TrimLeft(e.Output, " ")
	is := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(status, prefix) })
	}
	switch {
	case e.Output == "":
	case e.Test == "":
		o.last = e.Output
		o.text.WriteString(e.Output)
	case is("=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME ", "=== ATTR "):
	case is("--- PASS: "+e.Test, "--- SKIP: "+e.Test):
		delete(o.logs, e.Test)
	case is("--- FAIL: " + e.Test):
		o.addFailure(e.Test, status)
	case o.inLog || strings.HasPrefix(e.Output, "    "):
		o.inLog = !strings.HasSuffix(e.Output, "\n")
		if log := o.log(e.Test); log.Len() < maxHeld {
			log.WriteString(e.Output)
		}
	default:
		o.text.WriteString(e.Output)
	}
}

func (o *goOutput) log(test string) *bytes.Buffer {
	if o.logs[test] == nil {
		o.logs[test] = &bytes.Buffer{}
	}
	return o.logs[test]
}

// addFailure prints a failed test, or indents a failed subtest into the log of its top-level test.
func (o *goOutput) addFailure(test, status string) {
	text := status + o.log(test).String()
	delete(o.logs, test)
	top, _, isSubtest := strings.Cut(test, "/")
	if !isSubtest {
		o.text.WriteString(text)
		return
	}
	for line := range strings.Lines(text) {
		o.log(top).WriteString("    " + line)
	}
}

// end prints what is left if go was stopped, and the last line of a failed run.
func (p *goPrinter) end() {
	for _, o := range p.queue {
		_, _ = o.text.WriteTo(os.Stdout)
	}
	if p.failed && !p.local {
		_, _ = io.WriteString(os.Stdout, "FAIL\n")
	}
}
