package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

// A job is one run of a check, a setup step or a gate.
type job struct {
	// id names it in the transcript.
	id      string
	check   Check
	script  script
	env     []string
	scratch *os.Root
	// tests is nil unless it is a check.
	tests   *testReader
	readers []reader
}

// run runs the script, and passes it only if the readers agree.
func (r Runner) run(ctx context.Context, j job) (loop.CheckResult, error) {
	c := j.check
	live := &stream{sink: r.Sink, id: j.id + r.Try}
	address := &addressWatch{}
	closed := r.Accounts.Watch()
	writers := []io.Writer{live, address, closed}
	if j.tests != nil {
		writers = append(writers, j.tests)
	}
	for _, reader := range j.readers {
		writers = append(writers, reader)
	}
	limited, cancel := context.WithTimeout(ctx, c.Timeout.Std())
	defer cancel()

	live.begin(c.Run)
	began := time.Now()
	exit, err := proc.Run(limited, proc.Command{
		Args: j.script.args, Dir: filepath.Join(r.Dir, r.Folder), Env: j.env, Policy: r.Policy, Lock: r.Lock,
	}, io.MultiWriter(writers...))
	result := loop.CheckResult{ID: c.ID, Run: c.Run, Exit: exit.Code, Took: time.Since(began)}

	// The causes of failure, in the order in which they are named.
	var stopCause, exitCause, testCause, outputCause string
	failures, lost := j.script.failures(j.scratch, exit.Code)
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		err = fault.Refused("checks and setup steps run in bash, which is not on the PATH; install it")
	case exit.Stopped && limited.Err() != nil, errors.Is(err, context.DeadlineExceeded):
		// It fails even if it answered SIGTERM with exit 0.
		stopCause = "stopped after " + c.Timeout.String()
		err = nil
	case exit.Stopped:
		// As in a shutdown. It says nothing of the code, and must not look flaky.
		err = cmp.Or(err, fmt.Errorf("%q was stopped by a signal to its supervisor", c.Run))
	case lost != nil:
		stopCause = fmt.Sprintf("%s, and the results of its lines cannot be read (%v)", exit, lost)
	case len(failures) > 0 && len(j.script.statements) > 0:
		exitCause = j.script.describe(failures[0])
		result.Exit = failures[0].status
	case exit.Code != 0:
		exitCause = exit.String()
	}
	for _, reader := range j.readers {
		outputCause = cmp.Or(outputCause, reader.conclude(&result))
	}
	if err != nil {
		live.end(err.Error(), true)
		return loop.CheckResult{}, err
	}
	if j.tests != nil {
		testCause = j.tests.conclude(&result)
	}
	result.Cause = cmp.Or(stopCause, exitCause, testCause, outputCause)
	result.Passed = result.Cause == ""
	address.conclude(&result)
	if !result.Passed {
		result.Values = nil
		result.Closed = closed.Found()
		result.Cause += result.Closed.Hint()
		if j.tests != nil && stopCause == "" && outputCause == "" {
			result.OnlyTestsFailed = j.tests.onlyTestsFailed(failures)
			result.NoTests = j.tests.onlyLacksTests(failures)
		}
	}
	live.end(cmp.Or(result.Cause, "passed"), !result.Passed)
	return result, nil
}
