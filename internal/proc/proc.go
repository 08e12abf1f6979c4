// Package proc runs commands so that nothing outlives them. Each runs under a
// supervisor, this same binary started again, which ends every descendant when
// the command exits, when it is stopped, or when this process dies. It knows
// nothing of what the commands are for.
//
// Time limits are plain context deadlines: Go's timers stand still while the
// machine sleeps, on Linux (CLOCK_MONOTONIC) and macOS (mach_absolute_time).
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/rondo/rondo/internal/sandbox"
)

// DefaultGrace is how long processes get between SIGTERM and SIGKILL.
const DefaultGrace = 2 * time.Second

// Command says what to run.
type Command struct {
	// Args[0] is looked up on the PATH of Env, unless it holds a slash.
	Args []string
	Dir  string
	// Env is the whole environment; nothing is inherited. The last value of a
	// name wins.
	Env []string
	// Policy confines the command; nil means no sandbox.
	Policy *sandbox.Policy
	// Lock, a file from Hold, stays locked until every descendant is gone, even
	// if this process dies first.
	Lock *os.File
	// Grace replaces DefaultGrace.
	Grace time.Duration
}

// Exit is how a command ended.
type Exit struct {
	// Code is the exit code or, as in a shell, 128 plus the signal.
	Code   int
	Signal syscall.Signal
	// Stopped is set if it was told to stop before it exited.
	Stopped bool
}

func (e Exit) String() string {
	if e.Signal != 0 {
		return fmt.Sprintf("signal %d (%v)", int(e.Signal), e.Signal)
	}
	return fmt.Sprintf("exit %d", e.Code)
}

// Process is a running command with all its descendants.
type Process struct {
	Pid int
	// Stdin is closed when the command is done, if not before.
	Stdin io.WriteCloser
	// Stdout and Stderr must be drained, or the command blocks. They can still
	// be read after Wait, and close themselves at their end.
	Stdout, Stderr io.ReadCloser

	done chan struct{}
	exit Exit
	err  error

	mu      sync.Mutex
	link    *link // nil once the supervisor has ended
	stopped bool
}

// Start starts a command. Cancelling ctx stops it. If the program is not
// installed, the error matches exec.ErrNotFound.
func Start(ctx context.Context, c Command) (*Process, error) { return start(ctx, c, false) }

// Run runs a command with no input, copies its standard output and error to
// out in the order they were written, and waits for it.
func Run(ctx context.Context, c Command, out io.Writer) (Exit, error) {
	p, err := start(ctx, c, true)
	if err != nil {
		return Exit{}, err
	}
	p.Stdin.Close()
	_, copyErr := io.Copy(out, p.Stdout)
	if copyErr != nil {
		p.Stdout.Close()
		p.Stop()
	}
	exit, err := p.Wait()
	return exit, errors.Join(err, copyErr)
}

func start(ctx context.Context, c Command, oneOutput bool) (*Process, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	req, err := c.request()
	if err != nil {
		return nil, err
	}
	defer req.ruleset.Close()
	pipes, err := openPipes(oneOutput)
	if err != nil {
		return nil, err
	}
	defer pipes.closeTheirs()
	req.stdio = pipes.theirs

	l, pid, err := startWithMounts(req)
	if err != nil {
		pipes.closeOurs()
		return nil, fmt.Errorf("start %s in %s: %w", c.Args[0], req.Dir, err)
	}
	p := &Process{Pid: pid, Stdin: pipes.stdin, Stdout: pipes.stdout, Stderr: pipes.stderr, link: l, done: make(chan struct{})}
	unwatch := context.AfterFunc(ctx, p.Stop)
	go func() {
		p.follow(l)
		unwatch()
		pipes.finish()
		close(p.done)
	}()
	return p, nil
}

// Ended reports whether the command and all that it started are gone.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// follow waits until the supervisor reports that every process is gone.
func (p *Process) follow(l *link) {
	var end ended
	err := l.receive(&end)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.link = nil
	l.conn.Close()
	if err != nil {
		// Without a supervisor, the command's session is all that can be found.
		signalAll(descendantsOf(p.Pid, p.Pid), syscall.SIGKILL)
		p.exit = Exit{Code: 128 + int(syscall.SIGKILL), Signal: syscall.SIGKILL, Stopped: p.stopped}
		p.err = fmt.Errorf("the supervisor of process %d died: %w", p.Pid, err)
		return
	}
	p.exit = Exit{Code: end.Status.ExitStatus(), Stopped: end.Stopped}
	if end.Status.Signaled() {
		p.exit.Signal = end.Status.Signal()
		p.exit.Code = 128 + int(p.exit.Signal)
	}
}

// Stop sends SIGTERM to the command and all its descendants, and SIGKILL to
// those left after the grace. It does not wait, and may be called at any time.
func (p *Process) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.link != nil && !p.stopped {
		p.stopped = true
		// A failure means that the supervisor is gone, which follow reports.
		_ = p.link.send(request{Stop: true})
	}
}

// Done is closed when the command and every descendant are gone.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits until the command and every descendant are gone. A command that
// fails is no error; a supervisor that was killed is.
func (p *Process) Wait() (Exit, error) {
	<-p.done
	return p.exit, p.err
}
