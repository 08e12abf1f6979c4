package check

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/rondo/rondo/internal/loop"
)

// maxEvent is far above what go test writes: it cuts long output into events.
const maxEvent = 1 << 20

// goTest reads the events of "go test -json", and passes on the text in them.
type goTest struct {
	report
	lines   splitter
	text    io.Writer
	running map[string]bool
}

func newGoTest(roster []string, text io.Writer) *goTest {
	return &goTest{report: newReport(roster), text: text, running: map[string]bool{}}
}

func (g *goTest) Write(b []byte) (int, error) {
	g.lines.split(b, maxEvent, g.add)
	return len(b), nil
}

func (g *goTest) add(line []byte) {
	var event struct{ Action, Package, Test, Output string }
	if !bytes.HasPrefix(line, []byte("{")) || json.Unmarshal(line, &event) != nil || event.Action == "" {
		_, _ = g.text.Write(append(line, '\n'))
		return
	}
	_, _ = io.WriteString(g.text, event.Output)
	if event.Test == "" {
		if event.Action == "fail" {
			g.record(event.Package, broken)
		}
		return
	}
	name := event.Package + "." + event.Test
	if o, ends := goOutcomes[event.Action]; ends {
		g.record(name, o)
		delete(g.running, name)
	}
	// A benchmark begins like a test, but is never said to pass.
	if event.Action == "run" && !strings.HasPrefix(event.Test, "Benchmark") && g.record(name, missing) {
		g.running[name] = true
	}
}

var goOutcomes = map[string]outcome{"pass": passed, "skip": skipped, "fail": failed}

func (g *goTest) conclude(result *loop.CheckResult) string {
	g.lines.flush(g.add)
	for name := range g.running {
		g.record(name, failed) // the program ended in the middle of it
	}
	return g.judge(result)
}
