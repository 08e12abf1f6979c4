package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/demo"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/server"
	"github.com/rondo/rondo/internal/workspace"
)

func (a *app) demo() *cobra.Command {
	var (
		flags changes
		keep  bool
	)
	const short = "See a loop work on a sample project, with no agent needed"
	cmd := a.command("demo", short, "rondo demo\nrondo demo --agent claude", func([]string) error {
		dir, err := os.MkdirTemp("", "rondo-demo-")
		if err != nil {
			return err
		}
		d, err := demo.Make(a.ctx, dir)
		if err == nil {
			err = a.runDemo(d, flags)
		}
		a.err.line()
		if keep {
			a.tell("Look around with `cd %s && export RONDO_HOME=%s`.", d.Project, d.Home)
			return err
		}
		a.tell("The sample is now removed; `rondo demo --keep` keeps it, to try those commands on.")
		return errors.Join(err, server.Stop(context.WithoutCancel(a.ctx), home.At(d.Home)), workspace.Remove(dir))
	})
	cmd.Long = `Makes a small Python project in a temporary folder, and runs the real engine,
sandbox and tests on it, from one sentence. Unless --agent names a real one, the
agent is a script, whose first attempt skips a test and is caught.`
	flags.declare(cmd, flagFor("agent"), flagFor("model"), flagFor("permission"), flagFor("effort"))
	cmd.Flags().BoolVar(&keep, "keep", false, "keep the project and the loop, to look around in")
	return cmd
}

func (a *app) runDemo(d demo.Demo, flags changes) error {
	spec := demo.Spec()
	if err := errors.Join(flags.apply(&spec, false), os.Setenv("RONDO_HOME", d.Home), os.Unsetenv("RONDO_SERVER")); err != nil {
		return err
	}
	a.err.prose("", "Goal: "+spec.Text+".")
	if spec.Agent == demo.Agent {
		a.err.prose("", "The agent and its judge are SCRIPTED, not a model: it first breaks a test, skips it and claims success, "+
			"and then does the job. The rest is real.")
	}
	a.err.line()
	made, err := call(a, api.Create, ops.Creation{Dir: d.Project, Spec: spec, Env: append(a.env(), d.Env...)})
	if err != nil {
		return err
	}
	a.announce(made)
	a.noOffer = true // The scripted agent has no answer to work that is sent back.
	return a.followUnless(false, api.Moved{View: made.View})
}
