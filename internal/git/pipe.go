package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
)

// Pipe is a git command that answers requests on its standard input. It starts
// at the first request and stays, since a start costs as much as fifty answers.
// It ends by itself when this process does. It is not safe for concurrent use.
type Pipe struct {
	repo Repo
	args []string

	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

// Pipe prepares a command to be kept running.
func (r Repo) Pipe(args ...string) *Pipe {
	r.Vars = append([]string{"GIT_FLUSH=1"}, r.Vars...)
	return &Pipe{repo: r, args: args}
}

// Ask sends a request and has read consume the whole answer. After an error,
// the next request starts git afresh.
func (p *Pipe) Ask(ctx context.Context, request string, read func(*bufio.Reader) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if p.cmd == nil {
		if err := p.start(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	process := p.cmd.Process
	disarm := context.AfterFunc(ctx, func() { _ = process.Kill() })
	_, err := io.WriteString(p.in, request)
	if err == nil {
		err = read(p.out)
	}
	if disarm() && err == nil {
		return nil
	}
	cmd := p.cmd
	p.Close()
	if exit := cmd.ProcessState.ExitCode(); exit > 0 {
		return &Error{Args: p.args, Exit: exit, Stderr: strings.TrimSpace(p.stderr.String())}
	}
	return errors.Join(context.Cause(ctx), err)
}

func (p *Pipe) start(ctx context.Context) error {
	cmd := p.repo.Command(ctx, p.args...)
	p.stderr.Reset()
	cmd.Stderr = &p.stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.in, p.out = cmd, in, bufio.NewReader(out)
	return nil
}

// Close ends git, and with it all that it has cached. The Pipe stays usable.
func (p *Pipe) Close() {
	if p.cmd == nil {
		return
	}
	_ = p.in.Close()
	_, _ = io.Copy(io.Discard, p.out)
	_ = p.cmd.Wait()
	p.cmd = nil
}
