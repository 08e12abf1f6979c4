package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/server"
	"github.com/rondo/rondo/internal/version"
)

// app is one run of the command line.
type app struct {
	// ctx ends on Ctrl+C.
	ctx      context.Context
	out, err *screen
	dir      string
	json     bool

	client *api.Client
	// running is the command, once its arguments and flags have been parsed.
	running *cobra.Command
	printed bool
	// noOffer keeps a command from asking what to do with work in review.
	noOffer bool
}

// call calls an operation on the server, which it starts if need be.
func call[In, Out any](a *app, op api.Op[In, Out], in In) (out Out, err error) {
	client, err := a.connect()
	if err != nil {
		return out, err
	}
	out, err = op.Call(a.ctx, client, in)
	if e, ok := errors.AsType[*fault.Error](err); ok && remote() && e.Code == fault.CodeNoFolder {
		e.Cause += " on the server; add the project with `rondo project add URL`, and name it with -C"
	}
	return out, err
}

func (a *app) connect() (*api.Client, error) {
	if a.client != nil {
		return a.client, nil
	}
	if elsewhere() {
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

func (a *app) ref(name string) ops.Ref { return ops.Ref{Dir: a.folder(), Name: name} }

func (a *app) target(name string) api.Target { return api.Target{Ref: a.ref(name)} }

// lend names a loop, and lends it this command's environment.
func (a *app) lend(name string) api.Target { return api.Target{Ref: a.ref(name), Env: a.env()} }

// env is the environment to lend. It never leaves this machine.
func (a *app) env() []string {
	if client, err := a.connect(); err != nil || !client.Local() {
		return nil
	}
	return os.Environ()
}

// elsewhere reports whether the command was told which server to use, as it is
// inside a step or a chat, where the agent must act with its own token.
func elsewhere() bool { return os.Getenv("RONDO_SERVER") != "" }

// remote reports whether the server was named by a URL, and so may be on
// another machine.
func remote() bool { return strings.HasPrefix(os.Getenv("RONDO_SERVER"), "http") }
