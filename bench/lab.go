package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/workspace"
)

// options are the same for every experiment.
type options struct {
	passes int
	// web has lists, runs and pull requests go through the web app.
	web bool
}

// lab holds what one experiment makes, until it ends.
type lab struct {
	options
	dir      string
	table    io.Writer
	cleanUps []func() error
}

// failure ends an experiment from any depth, as t.Fatal ends a test.
type failure struct{ error }

func failf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func conduct(experiment func(*lab), o options, table io.Writer) (err error) {
	l := &lab{options: o, table: table}
	l.dir, err = os.MkdirTemp("", "rondo-bench-")
	if err != nil {
		return err
	}
	defer func() {
		for _, cleanUp := range slices.Backward(l.cleanUps) {
			err = errors.Join(err, cleanUp())
		}
		err = errors.Join(err, workspace.Remove(l.dir))
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = errors.Join(cause, err)
		default:
			panic(cause)
		}
	}()
	experiment(l)
	return nil
}

// world is a person's machine with one project, and a server of its own.
type world struct {
	*rondotest.World
	names int
}

func (l *lab) world() *world {
	w := &world{World: must(rondotest.At(must(os.MkdirTemp(l.dir, ""))))}
	l.cleanUps = append(l.cleanUps, w.Close)
	return w
}

// out names a file in the folder that agents and checks may write to.
func (w *world) out(name string) string { return filepath.Join(w.Root, "out", name) }

// script saves a bash script outside the project, and returns the line that runs it.
func (w *world) script(name, text string) string {
	path := filepath.Join(w.Root, name)
	check(os.WriteFile(path, []byte(text+"\n"), 0o644))
	return "bash " + path
}

func (w *world) sh(line string) { expect(0, w.Command("bash", "-ec", line)) }

func (w *world) git(args ...string) string {
	return strings.TrimSpace(expect(0, w.Command("git", args...)))
}

func (w *world) rondo(code int, args ...string) string {
	return expect(code, w.Command("rondo", args...))
}

// until follows a new goal loop to its end, and returns its name. Its sandbox
// and its seal are as they are by default.
func (w *world) until(code, iterations int, agent, check string) string {
	name := w.newName()
	w.rondo(code, "until", goal, "--name", name, "--agent", agent, "--check", check,
		"--max-iterations", strconv.Itoa(iterations), "--writable", w.out(""))
	return name
}

func (w *world) newName() string {
	w.names++
	return "loop-" + strconv.Itoa(w.names)
}

const goal = "Make the tests pass"

// expect runs a command that must exit with a given code, and returns its stdout.
func expect(code int, cmd *exec.Cmd) string {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		failf("%q: %v, want exit %d\n%.2000s%.2000s", cmd.Args, err, code, &stderr, &stdout)
	}
	return stdout.String()
}
