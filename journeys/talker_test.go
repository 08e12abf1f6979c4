package journeys

import (
	"bytes"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/rondo/rondo/internal/rondotest"
)

// talker is a chat in line mode whose input stays open.
type talker struct {
	t   testing.TB
	cmd *exec.Cmd
	in  io.WriteCloser

	mu  sync.Mutex
	out bytes.Buffer
	// seen is how much of the output earlier expectations have used up.
	seen int
}

func talk(d rondotest.Fixture, args ...string) *talker {
	c := &talker{t: d.T, cmd: d.Command("rondo", args...)}
	c.cmd.Stdout, c.cmd.Stderr = c, c
	var err error
	c.in, err = c.cmd.StdinPipe()
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		d.T.Fatal(err)
	}
	d.T.Cleanup(func() { _ = c.cmd.Process.Kill(); _ = c.cmd.Wait() })
	return c
}

func (c *talker) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.out.Write(p)
}

// say types a line, and waits for each of the answers in turn.
func (c *talker) say(line string, answers ...string) {
	c.t.Helper()
	_, _ = io.WriteString(c.in, line+"\n")
	for _, answer := range answers {
		var output string
		if !rondotest.Eventually(func() bool {
			c.mu.Lock()
			defer c.mu.Unlock()
			output = c.out.String()
			return strings.Contains(output[c.seen:], answer)
		}) {
			c.t.Fatalf("after %q, no %q in:\n%s", line, answer, output)
		}
		c.seen += strings.Index(output[c.seen:], answer) + len(answer)
	}
}

func (c *talker) leave(code int) {
	c.t.Helper()
	c.in.Close()
	if err := c.cmd.Wait(); c.cmd.ProcessState.ExitCode() != code {
		c.t.Fatalf("%v, want exit %d:\n%s", err, code, &c.out)
	}
}
