package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/server"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/version"
)

// app is one run of the command line.
type app struct {
	// ctx ends on Ctrl+C.
	ctx      context.Context
	out, err *screen
	dir      string
	json     bool

	client          *api.Client
	parsed, printed bool
}

// call calls an operation on the server, which it starts if need be.
func call[In, Out any](a *app, op api.Op[In, Out], in In) (out Out, err error) {
	client, err := a.connect()
	if err != nil {
		return out, err
	}
	out, err = op.Call(a.ctx, client, in)
	if e, ok := errors.AsType[*loop.Error](err); ok && remote() && strings.HasSuffix(e.Cause, " is not a folder") {
		e.Cause += " on the server; add the project with `rondo project add URL`, and name it with -C"
	}
	return out, err
}

func (a *app) connect() (*api.Client, error) {
	if a.client != nil {
		return a.client, nil
	}
	if a.elsewhere() {
		if err := api.CheckAddress(os.Getenv("RONDO_SERVER")); err != nil {
			return nil, err
		}
		a.client = api.NewClient(os.Getenv("RONDO_SERVER"), strings.TrimSpace(os.Getenv("RONDO_TOKEN")))
		return a.client, nil
	}
	h, err := home.Find()
	if err != nil {
		return nil, err
	}
	client, status, err := server.Connect(a.ctx, h)
	if err == nil && status.Before(version.Current()) {
		a.warn("The running server is older than this rondo. When its loops can be interrupted, run `rondo server stop`.")
	}
	a.client = client
	return client, err
}

// folder is where the command acts.
func (a *app) folder() string {
	if dir := a.added(); dir != "" {
		return dir
	}
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return a.dir // The working folder is gone, which the server will say.
	}
	return dir
}

func (a *app) ref(name string) engine.Ref { return engine.Ref{Dir: a.folder(), Name: name} }

// lend names a loop, and lends it this command's environment.
func (a *app) lend(name string) api.Target { return api.Target{Ref: a.ref(name), Env: a.env()} }

// env is the environment to lend. It never leaves this machine.
func (a *app) env() []string {
	if client, err := a.connect(); err != nil || !client.Local() {
		return nil
	}
	return os.Environ()
}

// print gives a command's answer: as JSON if that was asked for, else for people.
func (a *app) print(value any, forPeople func()) error {
	if a.json {
		return a.printJSON(value)
	}
	forPeople()
	return nil
}

func (a *app) printJSON(value any) error {
	a.printed = true
	var text strings.Builder
	enc := json.NewEncoder(&text)
	if enc.SetEscapeHTML(false); a.out.terminal {
		enc.SetIndent("", "  ")
	}
	if err := enc.Encode(value); err != nil {
		return err
	}
	_, err := os.Stdout.WriteString(transcript.SafeJSON(text.String()))
	return err
}

// tell writes a line of progress, which never goes to stdout.
func (a *app) tell(format string, args ...any) { a.err.prose("", fmt.Sprintf(format, args...)) }

func (a *app) warn(format string, args ...any) {
	a.err.styledProse(yellow, "", fmt.Sprintf(format, args...))
}

func interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// confirm asks a question whose answer is no unless the person says yes. With
// nobody to ask it refuses, and names the flag that answers in advance.
func (a *app) confirm(flag, format string, args ...any) error {
	question := plain.f(format, args...)
	if !interactive() {
		return loop.Invalid("", "%s To say yes without a terminal, add %s", question.text, flag)
	}
	a.err.write(question, dim.f(" [y/N] "))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-a.ctx.Done():
		return a.ctx.Err()
	case said := <-answer:
		if said != "y" && said != "yes" {
			return loop.Refused("nothing was changed")
		}
		return nil
	}
}

// elsewhere reports whether the command was told which server to use, as it is
// inside a step or a chat, where the agent must act with its own token.
func (a *app) elsewhere() bool { return os.Getenv("RONDO_SERVER") != "" }

// remote reports whether the server was named by a URL, and so may be on
// another machine.
func remote() bool { return strings.HasPrefix(os.Getenv("RONDO_SERVER"), "http") }
