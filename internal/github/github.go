// Package github owns the calls to gh, GitHub's command line, which has the
// person's login. It reads pull requests, opens them and comments on them. It
// has no call that merges one.
package github

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/text"
)

// Host is that of the public GitHub.
const Host = "github.com"

// CLI is the gh on the PATH of an environment.
type CLI struct {
	Dir string
	Env []string
}

// Serves reports whether a host is a GitHub that gh knows. For a remote with
// no host, gh may still have been given a repository, as by GH_REPO.
func (c CLI) Serves(ctx context.Context, host string) bool {
	if host == "" || host == Host || host == proc.Getenv(c.Env, "GH_HOST") {
		return true
	}
	// This fails, without contacting it, for a host that gh has no login for.
	_, err := c.output(ctx, "", "auth", "status", "--hostname="+host)
	return err == nil
}

func (c CLI) output(ctx context.Context, stdin string, args ...string) (string, error) {
	var out bytes.Buffer
	_, err := c.run(ctx, stdin, &out, args...)
	return strings.TrimSpace(out.String()), err
}

// callTime bounds one call, since gh waits for ever on a connection that has died.
const callTime = 2 * time.Minute

// The exit codes that say more than "it failed".
const (
	exitSignedOut = 4
	exitNotFound  = 127
)

func (c CLI) run(ctx context.Context, stdin string, stdout io.Writer, args ...string) (exit int, err error) {
	program, err := proc.LookPath("gh", c.Env)
	if err != nil {
		return exitNotFound, fault.Refused("a pull request needs gh, which is not on the PATH; " +
			"install it from https://cli.github.com, or use --land branch")
	}
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = c.Dir
	// These would have gh colour its output, or mix a trace into its errors.
	cmd.Env = proc.Unsetenv(git.WithoutLocation(c.Env), "CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG")
	cmd.Env = append(cmd.Env, "GH_PROMPT_DISABLED=1", "GIT_TERMINAL_PROMPT=0")
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = 2 * time.Second
	if err := cmd.Run(); err != nil {
		said := cmp.Or(text.Clip(strings.TrimSpace(stderr.String()), 2000), cmp.Or(ctx.Err(), err).Error())
		return cmd.ProcessState.ExitCode(), fault.Refused("gh %s %s failed: %s", args[0], args[1], said)
	}
	return 0, nil
}
