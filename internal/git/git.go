// Package git calls the git program so that it never prompts, never runs a
// hook by accident and never guesses where a repository is. It knows nothing
// of loops.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/rondo/rondo/internal/proc"
)

// Repo is a git directory, with the work tree and index that calls should use.
type Repo struct {
	GitDir string
	// WorkTree and Index are optional.
	WorkTree string
	Index    string
	// Env replaces the process's environment when it is not nil.
	Env []string
	// Vars holds NAME=value pairs to add to the environment.
	Vars []string
	// Settings holds KEY=value pairs that outrank the configuration.
	Settings []string
	// Hooks lets the repository's hooks run. Only a landing wants that.
	Hooks bool
	// Tethered is for calls that start other programs or lock the user's files.
	// If this process dies, they get a moment to finish, and are then ended with
	// all that they started. Any other call is ended at once.
	Tethered bool
}

// Error is a call on which git exited with a failure.
type Error struct {
	Args   []string
	Exit   int
	Stderr string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: exit %d: %s", strings.Join(e.Args, " "), e.Exit, e.Stderr)
}

// ExitCode returns git's exit code if err is an Error, and otherwise -1.
func ExitCode(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Exit
	}
	return -1
}

// Command prepares a call, for callers that stream its input or output.
func (r Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	flags := []string{"-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		// With reftable all refs share one lock, for which git would wait 100 ms.
		"-c", "reftable.lockTimeout=5000"}
	if !r.Hooks {
		flags = append(flags, "-c", "core.hooksPath="+os.DevNull)
	}
	for _, setting := range r.Settings {
		flags = append(flags, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(flags, args...)...)
	cmd.Dir = r.WorkTree
	cmd.Env = r.environ()
	// In its own session git has no terminal. So ssh cannot prompt, and a Ctrl+C
	// meant for the server does not end a git that is saving work.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if !r.Tethered {
		endWithParent(cmd.SysProcAttr)
	}
	// A terminated git removes its lock files; a killed one leaves them.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

func (r Repo) environ() []string {
	env := r.Env
	if env == nil {
		env = os.Environ()
	}
	env = append(WithoutLocation(env), "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0")
	for name, value := range map[string]string{"GIT_DIR": r.GitDir, "GIT_WORK_TREE": r.WorkTree, "GIT_INDEX_FILE": r.Index} {
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return append(env, r.Vars...)
}

// Feed runs git with the given input and returns its output untouched.
func (r Repo) Feed(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := r.Command(ctx, args...)
	cmd.Stdin = stdin
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	run := (*exec.Cmd).Run
	if r.Tethered {
		run = runTethered
	}
	err := run(cmd)
	out := stdout.Bytes()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		return out, &Error{Args: args, Exit: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	// Git has succeeded even if a hook's background job still holds its output open.
	if err != nil && (!r.Hooks || !errors.Is(err, exec.ErrWaitDelay)) {
		return out, fmt.Errorf("git %s: %w", args[0], errors.Join(context.Cause(ctx), err))
	}
	return out, nil
}

// Run runs git and returns its output without the final newline.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	out, err := r.Feed(ctx, nil, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// List runs git, which must be given -z, and returns the items that it prints.
func (r Repo) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Feed(ctx, nil, args...)
	return Split(out), err
}

var locationVars = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
	"GIT_QUARANTINE_PATH",
}

// WithoutLocation returns env less the variables that would point git at
// another repository, as they do when Rondo is started from a hook.
func WithoutLocation(env []string) []string {
	return proc.Unsetenv(env, locationVars...)
}
