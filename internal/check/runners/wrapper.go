package runners

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rondo/rondo/internal/proc"
)

// A wrapper is a script on the PATH that starts this program again, with these
// arguments: wrapperFlag, the session's folder, the tree, and the command.
const wrapperFlag = "--wrap-test-runner"

// The shell's exit codes.
const (
	exitCannotRun = 126
	exitNotFound  = 127
	exitSignalled = 128
)

// This is not left to main, so that every program which runs checks, a test
// binary included, can also serve as their wrapper.
func init() {
	if len(os.Args) > 4 && os.Args[1] == wrapperFlag {
		os.Exit(wrap(os.Args[2], os.Args[3], os.Args[4], os.Args[5:]))
	}
}

// installWrappers wraps only programs that exist, since a script may ask whether they do.
func (p *plan) installWrappers(c Command) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := c.Scratch.Mkdir(wrappersFolder, 0o700); err != nil {
		return err
	}
	for program := range p.wrappers {
		if _, err := proc.LookPath(program, c.Env); err != nil {
			continue
		}
		script := fmt.Sprintf("#!/bin/sh\nexec %s %s %s %s %s \"$@\"\n", Quote(self), wrapperFlag, Quote(p.dir), Quote(c.Tree), program)
		if err := c.Scratch.WriteFile(filepath.Join(wrappersFolder, program), []byte(script), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// Quote makes text one word for any POSIX shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// A wrapFunc stands in for a program, and returns its exit code.
type wrapFunc func(*call) int

// A call is one invocation of a wrapped program.
type call struct {
	origin
	name, path string
	args, env  []string
}

func wrap(dir, tree, name string, args []string) int {
	// The wrappers leave the PATH, or a version manager's shim could call them back for ever.
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		return folder == filepath.Join(dir, wrappersFolder)
	})
	_ = os.Setenv("PATH", strings.Join(folders, ":"))
	path, err := exec.LookPath(name)
	if err != nil && !errors.Is(err, exec.ErrDot) {
		fmt.Fprintf(os.Stderr, "%s: command not found\n", name)
		return exitNotFound
	}
	folder, _ := os.Getwd()
	at := origin{command: name + " " + strings.Join(args, " "), tree: tree, folder: folder}
	c := &call{origin: at, name: name, path: path, args: args, env: os.Environ()}
	if os.Getenv(recordsVariable) == "" {
		return c.passThrough()
	}
	p := newPlan(dir)
	c.env = p.withVariables(c.env)
	if p.wrappers[name] == nil {
		return c.passThrough()
	}
	return p.wrappers[name](c)
}

// passThrough replaces this process with the real program. It returns only if it cannot.
func (c *call) passThrough() int {
	// Python finds its virtual environment by the first argument, so that is the full path.
	return c.cannotRun(syscall.Exec(c.path, append([]string{c.path}, c.args...), c.env))
}

func (c *call) cannotRun(err error) int {
	fmt.Fprintf(os.Stderr, "%s: %v\n", c.name, err)
	return exitCannotRun
}

// record opens a record file, and keeps the program's children from opening their own.
// If it cannot, the program still runs, and its tests are not counted.
func (c *call) record() emitFunc {
	c.env = proc.Unsetenv(c.env, recordsVariable)
	file, err := os.CreateTemp(os.Getenv(recordsVariable), os.Getenv(StatementVariable)+"-")
	if err != nil {
		return func(event) {}
	}
	encoder := json.NewEncoder(file)
	return func(e event) { _ = encoder.Encode(e) }
}

// outputsJoined reports whether standard output and standard error go to one place.
func outputsJoined() bool {
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	return os.SameFile(stdout, stderr)
}

// tee runs the program, and shows its output to a parser on the way.
func (c *call) tee(p parser) int {
	var mu sync.Mutex
	each := func(line []byte) {
		mu.Lock()
		defer mu.Unlock()
		p.line(plain(line))
	}
	outLines, errLines := &lineWriter{each: each}, &lineWriter{each: each}
	outputs := []io.Writer{io.MultiWriter(outLines, os.Stdout)}
	if !outputsJoined() {
		outputs = append(outputs, io.MultiWriter(errLines, os.Stderr))
	}
	code := c.run(outputs...)
	outLines.flush()
	errLines.flush()
	p.end()
	return code
}

// run runs the program with its standard output going to the first writer and
// its standard error to the last. With one writer, the two keep their order.
func (c *call) run(outputs ...io.Writer) int {
	var copies sync.WaitGroup
	var writeEnds []*os.File
	defer copies.Wait()
	for _, output := range outputs {
		from, to, err := os.Pipe()
		if err != nil {
			return c.cannotRun(err)
		}
		defer func() { _ = from.SetReadDeadline(time.Now()) }()
		defer to.Close()
		writeEnds = append(writeEnds, to)
		copies.Go(func() { copyUntilDeadline(output, from) })
	}
	cmd := &exec.Cmd{Path: c.path, Args: append([]string{c.path}, c.args...), Env: c.env}
	cmd.Stdin = os.Stdin
	cmd.Stdout = writeEnds[0]
	cmd.Stderr = writeEnds[len(writeEnds)-1]

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	if err := cmd.Start(); err != nil {
		return c.cannotRun(err)
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s)
		}
	}()
	_ = cmd.Wait()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitSignalled + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

// copyUntilDeadline ends with what is in the pipe when its deadline passes. It
// does not wait for the pipe to close, which a process left by a test can prevent.
func copyUntilDeadline(to io.Writer, from *os.File) {
	_, _ = io.Copy(to, from)
	raw, err := from.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		const largestPipe = 1 << 20
		rest := make([]byte, largestPipe)
		if n, _ := syscall.Read(int(fd), rest); n > 0 {
			_, _ = to.Write(rest[:n])
		}
	})
}
