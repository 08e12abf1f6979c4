// Package check runs shell commands that pass or fail: a round's setup steps
// and checks, a gate, a measurement. It decides what each one showed and what an
// agent may be told of it. It does not know how the tree was made, or what a
// result leads to.
package check

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/rondo/rondo/internal/account"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/results"
	"github.com/rondo/rondo/internal/sandbox"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// Check is a command with what the loop knows of it. Its Timeout is always set.
type Check struct {
	ID int `json:"id"`
	spec.Command
	PassedBefore bool `json:"passed_before,omitempty"`
	// MayRunNoTests lets it pass although its runners ran no test.
	MayRunNoTests bool `json:"may_run_no_tests,omitempty"`
	// Only, if set, lets its runners leave out the other tests.
	Only *results.Part `json:"only,omitempty"`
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
	// Accounts says what the sandbox keeps closed, so that a failure can name it.
	Accounts account.Access
	// Sink, if not nil, gets every command's whole output as it comes.
	Sink transcript.Sink
	// Try is added to the IDs in the transcript, when the same commands run again within a step.
	Try string
	// Hidden holds the lines that no extract may quote; nil if there are none.
	Hidden *Quotes
}

// once runs a check one time. The attempt tells its runs apart in the transcript.
func (r Runner) once(ctx context.Context, c Check, attempt int) (loop.CheckResult, error) {
	scratch, err := r.newScratch()
	if err != nil {
		return loop.CheckResult{}, err
	}
	defer removeScratch(scratch)

	output := &extract{}
	tests, err := r.newTestReader(c, scratch, output)
	if err != nil {
		return loop.CheckResult{}, err
	}
	others, err := outputReaders(c)
	if err != nil {
		return loop.CheckResult{}, err
	}
	j := job{
		id: fmt.Sprintf("check-%d-%d", c.ID, attempt), check: c, script: newScript(c.Run, scratch.Name()),
		env: tests.Env, scratch: scratch, tests: tests, readers: others,
	}
	result, err := r.run(ctx, j)
	if err == nil && !result.Passed && c.Feedback != spec.FeedbackSentence {
		result.Extract = r.feedback(append([]reader{tests}, others...), output)
	}
	return result, err
}

// newScratch makes a folder for one run, where the sandbox lets commands write.
func (r Runner) newScratch() (*os.Root, error) {
	dir, err := os.MkdirTemp(proc.Getenv(r.Env, "TMPDIR"), "rondo-check-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder for the command: %w", err)
	}
	return os.OpenRoot(dir)
}

func removeScratch(scratch *os.Root) {
	scratch.Close()
	_ = os.RemoveAll(scratch.Name())
}

// A reader takes a command's output as it comes, and judges it at the end.
type reader interface {
	io.Writer
	// conclude adds to the result what the output showed. It returns why that
	// fails the check, if it does.
	conclude(*loop.CheckResult) (cause string)
	// explain returns lines for the agent, to go above the output.
	explain() []string
}

// outputReaders returns the readers for a check's number and expected output.
func outputReaders(c Check) ([]reader, error) {
	var readers []reader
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
		return nil, fault.Invalid(field, "%q is not a regular expression: %v", pattern, err)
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

// Extract returns the part of another program's output that an agent may be shown, as it would be for a check.
func (r Runner) Extract(output string) string {
	var e extract
	_, _ = e.Write([]byte(output))
	return r.feedback(nil, &e)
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
