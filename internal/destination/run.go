package destination

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/rondo/rondo/internal/proc"
)

const (
	defaultTimeLimit = 5 * time.Minute
	maxOutput        = 8 << 20
	maxComplaint     = 2000
)

// run returns a command's standard output. The command is not supervised, since
// it may start a server that must outlive it; and it writes to files, since that
// server would hold a pipe open.
func run(ctx context.Context, limit time.Duration, env []string, lock *os.File, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took more than %v", limit))
	defer cancel()
	program, err := proc.LookPath(args[0], env)
	if err != nil {
		return nil, err
	}
	var streams [2]*os.File
	for i := range streams {
		streams[i], err = os.CreateTemp("", "rondo-destination-")
		if err != nil {
			return nil, err
		}
		defer streams[i].Close()
		_ = os.Remove(streams[i].Name())
	}
	cmd := exec.CommandContext(ctx, program, args[1:]...)
	if lock != nil {
		cmd = exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", lockScript, "sh", program}, args[1:]...)...)
		cmd.ExtraFiles = []*os.File{lock}
	}
	cmd.Dir = "/"
	cmd.Env = env
	cmd.Stdout = streams[0]
	cmd.Stderr = streams[1]
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		complaint, _ := io.ReadAll(io.NewSectionReader(streams[1], 0, maxComplaint))
		return nil, fmt.Errorf("%w: %s", err, strings.TrimSpace(string(complaint)))
	}
	out, err := io.ReadAll(io.NewSectionReader(streams[0], 0, maxOutput+1))
	if len(out) > maxOutput {
		return nil, fmt.Errorf("it printed more than %d MiB", maxOutput>>20)
	}
	return out, err
}
