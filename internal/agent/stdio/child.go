// Package stdio is what all drivers share: the agent's process and pipes, lines
// of JSON, and the course of a turn. It knows no agent's protocol.
package stdio

import (
	"encoding/json"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/proc"
)

const (
	// interruptGrace is how long an agent has to finish an interrupted turn.
	interruptGrace = 3 * time.Second
	// lastLines of stderr explain an exit. Earlier ones may be a tool's output.
	lastLines = 5
)

// Child is an agent's process, and the turn that it is in.
type Child struct {
	name        string
	process     *proc.Process
	ownTools    bool
	ephemeral   bool
	renewalLock func() (unlock func())
	onExit      func() *agent.Failure
	onStderr    func(t *Collector, line string)

	gone chan struct{} // closed once it has exited and its pipes are read
	exit int

	closed, cutShort, skipGrace atomic.Bool

	writing sync.Mutex

	mu         sync.Mutex
	turn       *Collector
	stderrTail []string
	info       agent.Info
}

// Start launches a program from the PATH of the session's environment, with
// more variables set. Follow must be called next.
func Start(o agent.Options, vars []string, program string, args ...string) (*Child, error) {
	path, err := proc.LookPath(program, o.Env)
	if err != nil {
		return nil, agent.Fail(loop.EndUnavailable, "%s is not installed, or not on the PATH; `rondo doctor` says how to get it", program)
	}
	process, err := o.Launch(proc.Command{Args: append([]string{path}, args...), Dir: o.Dir, Env: proc.Setenv(o.Env, vars...)})
	if err != nil {
		return nil, agent.Fail(loop.EndSetup, "%v", err)
	}
	return &Child{
		name: program, process: process, ownTools: o.Tools != nil, ephemeral: o.Ephemeral, renewalLock: o.LockRenewals,
		gone: make(chan struct{}), turn: noTurn(),
	}, nil
}

// StartShell is Start for a shell line.
func StartShell(o agent.Options, vars []string, line string) (*Child, error) {
	c, err := Start(o, vars, "bash", "-c", line)
	if err == nil {
		c.name = "the agent"
	}
	return c, err
}

// Follow has read consume the program's output, until the program is gone.
func (c *Child) Follow(read func(stdout io.Reader)) {
	var pipes sync.WaitGroup
	pipes.Go(func() {
		defer panics.Catch(c.stopAfterBug)
		read(c.process.Stdout)
	})
	pipes.Go(func() {
		defer panics.Catch(c.stopAfterBug)
		readLines(c.process.Stderr, maxTitle, c.readStderr)
	})
	go func() {
		// A supervisor that was killed shows as a program that was.
		exit, _ := c.process.Wait()
		c.exit = exit.Code
		pipes.Wait()
		close(c.gone)
	}()
}

// Go runs a part of the exchange with the program in a goroutine of its own.
func (c *Child) Go(task func()) {
	go func() {
		defer panics.Catch(c.stopAfterBug)
		task()
	}()
}

// stopAfterBug ends a program that might otherwise wait for ever for Rondo's side of the exchange. Its end fails the turn.
func (c *Child) stopAfterBug(error) { c.process.Stop() }

// FollowJSON hands over each line of output that is a JSON object. Other lines
// become notices. The line is only good until handle returns.
func (c *Child) FollowJSON(handle func(line []byte)) {
	c.Follow(func(stdout io.Reader) {
		readLines(stdout, maxLine, func(line []byte, cut bool) {
			switch {
			case cut:
				c.Current().Notice("skipped a message from the agent that was over 16 MiB")
			case line[0] == '{' && json.Valid(line):
				handle(line)
			default:
				c.Current().Notice(string(line[:min(len(line), maxTitle)]))
			}
		})
	})
}

func (c *Child) readStderr(line []byte, _ bool) {
	text := string(line)
	c.mu.Lock()
	c.stderrTail = append(c.stderrTail[max(0, len(c.stderrTail)-lastLines+1):], text)
	turn := c.turn
	c.mu.Unlock()
	turn.Notice(text)
	if c.onStderr != nil {
		c.onStderr(turn, text)
	}
}

// OnStderr has each line of stderr handed over too. It must come before Follow.
func (c *Child) OnStderr(read func(t *Collector, line string)) { c.onStderr = read }

// Send writes one line of JSON. It can block, so whoever reads the output must
// not call it. A failed write needs no report: the exit that follows is one.
func (c *Child) Send(message any) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = json.NewEncoder(c.process.Stdin).Encode(message)
}

// Feed writes the program's whole input, which it need not read.
func (c *Child) Feed(text string) {
	_, _ = io.WriteString(c.process.Stdin, text)
	c.process.Stdin.Close()
}

// Info returns what is known of the session.
func (c *Child) Info() agent.Info {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.info
}

// UpdateInfo changes what is known of the session. Lists are replaced, not edited.
func (c *Child) UpdateInfo(change func(*agent.Info)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.info)
}

// Ended reports whether the program is gone.
func (c *Child) Ended() bool {
	select {
	case <-c.gone:
		return true
	default:
		return false
	}
}

// Exit waits for the program to be gone, and returns its exit code.
func (c *Child) Exit() int {
	<-c.gone
	return c.exit
}

// Stderr returns the last lines that the program wrote there.
func (c *Child) Stderr() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Join(c.stderrTail, "\n")
}

// OnExit sets what explains a turn that ends with the program's exit. The default is Crash.
func (c *Child) OnExit(explain func() *agent.Failure) { c.onExit = explain }

// Crash explains why a program that is gone did not finish.
func (c *Child) Crash(patterns []string) *agent.Failure {
	exit := c.Exit()
	f := agent.Classify(c.Stderr(), time.Now(), patterns)
	switch {
	case f.Message == "":
		return agent.Fail(loop.EndFailed, "%s exited with code %d and did not say why", c.name, exit)
	case f.End == loop.EndFailed:
		return agent.Fail(loop.EndFailed, "%s exited with code %d: %s", c.name, exit, f.Message)
	}
	return f
}
