// Package check runs shell commands that pass or fail: a round's setup steps
// and checks, a gate, a measurement. It decides what each one showed and what an
// agent may be told of it. It does not know how the tree was made, or what a
// result leads to.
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
	"regexp"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/sandbox"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/transcript"
)

// Check is a command with what the loop knows of it. Its Timeout is always set.
type Check struct {
	ID int `json:"id"`
	loop.Command
	PassedBefore bool `json:"passed_before,omitempty"`
	// Roster names the tests that the report must show as passed.
	Roster []string `json:"roster,omitempty"`
	// MayRunNoTests lets it pass although its runners ran no test.
	MayRunNoTests bool `json:"may_run_no_tests,omitempty"`
	// Samples, if above zero, is how often to run it and read a number from its
	// output: the first group of Pick, or else the last number.
	Samples int    `json:"samples,omitempty"`
	Pick    string `json:"pick,omitempty"`
}

// Runner runs commands in one tree. Its methods return an error only when a
// command could not be run or ctx ended; a command that fails is a result.
type Runner struct {
	// Dir is the top of the tree, and Folder the part of it where commands start.
	Dir, Folder string
	// Env is the commands' whole environment.
	Env []string
	// Policy is nil for no sandbox. Lock is as in proc.Command.
	Policy *sandbox.Policy
	Lock   *os.File
	// Sink, if not nil, gets every command's whole output as it comes.
	Sink transcript.Sink
	// Hidden holds the lines that no extract may quote; nil if there are none.
	Hidden *Quotes
}

// once runs a check one time. The attempt tells its runs apart in the transcript.
func (r Runner) once(ctx context.Context, c Check, attempt int) (loop.CheckResult, error) {
	output := &extract{}
	readers, err := r.readers(c, output)
	if err != nil {
		return loop.CheckResult{}, err
	}
	result, err := r.run(ctx, fmt.Sprintf("check-%d-%d", c.ID, attempt), c, readers)
	if err == nil && !result.Passed && c.Feedback != loop.FeedbackSentence {
		result.Extract = r.feedback(readers, output)
	}
	return result, err
}

// A reader takes a command's output as it comes, and then has its say.
type reader interface {
	io.Writer
	// conclude adds to the result what the output showed. It returns why that
	// fails the check, if it does.
	conclude(*loop.CheckResult) (cause string)
	// explain returns lines for the agent, to go above the output.
	explain() []string
}

func (r Runner) readers(c Check, output *extract) ([]reader, error) {
	var readers []reader
	switch c.Report {
	case "":
		readers = append(readers, output)
	case loop.ReportGoTest:
		readers = append(readers, newGoTest(c.Roster, output))
	default:
		readers = append(readers, output, newJUnit(r.Dir, c.Report, c.Roster))
	}
	if c.Samples > 0 {
		pick, err := compile("pick", c.Pick)
		if err != nil {
			return nil, err
		}
		readers = append(readers, &measure{pick: pick})
	}
	expect, err := compile("expect", c.Expect)
	if expect != nil {
		readers = append(readers, newExpectation(expect, c.Expect))
	}
	return readers, err
}

// compile makes ^ and $ match at each line, as they do in grep.
func compile(field, pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	re, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return nil, loop.Invalid(field, "%q is not a regular expression: %v", pattern, err)
	}
	return re, nil
}

func (r Runner) feedback(readers []reader, output *extract) string {
	secrets := secret.New(r.Env)
	show := func(line string) (string, bool) { return r.show(line, secrets) }
	var lines []string
	for _, reader := range readers {
		for _, line := range reader.explain() {
			if shown, ok := show(line); ok {
				lines = append(lines, shown)
			}
		}
	}
	return strings.Trim(strings.Join(lines, "\n")+"\n\n"+output.text(show), "\n")
}

// show makes one line fit for an agent, or reports that it quotes a hidden
// file. It is clipped last, since half a quote or secret would not be recognised.
func (r Runner) show(line string, secrets secret.Masker) (string, bool) {
	line = transcript.Safe(line)
	if r.Hidden.In(line) {
		return "", false
	}
	return transcript.Head(secrets.Mask(line), maxShownLine), true
}

// run runs the shell line, and passes it only if the readers agree.
func (r Runner) run(ctx context.Context, id string, c Check, readers []reader) (loop.CheckResult, error) {
	live := &stream{sink: r.Sink, id: id}
	writers := []io.Writer{live}
	for _, reader := range readers {
		writers = append(writers, reader)
	}
	limited, cancel := context.WithTimeout(ctx, c.Timeout.Std())
	defer cancel()

	live.begin(c.Run)
	began := time.Now()
	exit, err := proc.Run(limited, proc.Command{
		Args: []string{"bash", "-o", "pipefail", "-c", "--", c.Run},
		Dir:  filepath.Join(r.Dir, r.Folder), Env: r.Env, Policy: r.Policy, Lock: r.Lock,
	}, io.MultiWriter(writers...))
	result := loop.CheckResult{ID: c.ID, Run: c.Run, Exit: exit.Code, Took: time.Since(began)}

	var causes []string
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		err = loop.Refused("checks and setup steps run in bash, which is not on the PATH; install it")
	case exit.Stopped && limited.Err() != nil, errors.Is(err, context.DeadlineExceeded):
		// It fails even if it answered SIGTERM with exit 0.
		causes, err = append(causes, "stopped after "+c.Timeout.String()), nil
	case exit.Stopped:
		// As in a shutdown. It says nothing of the code, and must not look flaky.
		err = cmp.Or(err, fmt.Errorf("%q was stopped by a signal to its supervisor", c.Run))
	case exit.Code != 0:
		causes = append(causes, exit.String())
	}
	for _, reader := range readers {
		if cause := reader.conclude(&result); cause != "" {
			causes = append(causes, cause)
		}
	}
	if err != nil {
		live.end(err.Error(), true)
		return loop.CheckResult{}, err
	}
	if result.Passed = len(causes) == 0; !result.Passed {
		result.Cause, result.Values = causes[0], nil
	}
	live.end(cmp.Or(result.Cause, "passed"), !result.Passed)
	return result, nil
}
