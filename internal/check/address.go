package check

import (
	"bytes"
	"regexp"

	"github.com/rondo/rondo/internal/check/runners"
	"github.com/rondo/rondo/internal/loop"
)

// addressInUse matches how systems, runtimes and servers report EADDRINUSE.
var addressInUse = regexp.MustCompile(`(?i)address (is )?(already )?in use|EADDRINUSE|AddrInUse|java\.net\.BindException|` +
	`port \S+ (is|was) (already )?in use|port is already allocated`)

// addressWatch notices a command that could not listen on its port.
type addressWatch struct {
	lines runners.Lines
	seen  bool
}

func (w *addressWatch) Write(b []byte) (int, error) {
	if !w.seen {
		w.lines.Split(b, maxKeptLine, w.read)
	}
	return len(b), nil
}

func (w *addressWatch) read(line []byte) {
	// Every line of every check comes here, and the pattern is slow.
	for _, part := range []string{"n use", "INUSE", "InUse", "BindE", "y allocated"} {
		if bytes.Contains(line, []byte(part)) {
			w.seen = w.seen || addressInUse.Match(line)
		}
	}
}

func (w *addressWatch) conclude(result *loop.CheckResult) {
	w.lines.Flush(w.read)
	result.AddressInUse = w.seen && !result.Passed
}
