package registry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
)

const probeTime = time.Minute

// Report is what can be learned of an agent without a model request.
type Report struct {
	Name string `json:"name"`
	// Installed is true for "cmd:" agents, which are not run to find out.
	Installed bool          `json:"installed"`
	Path      string        `json:"path,omitempty"`
	Version   string        `json:"version,omitempty"`
	Login     agent.Login   `json:"login,omitempty"`
	Billing   string        `json:"billing,omitempty"`
	Models    []agent.Model `json:"models,omitempty"`
	// Problem is what would keep a turn from running, if anything.
	Problem *Problem `json:"problem,omitempty"`
}

// Problem is a fault with its fix.
type Problem struct {
	// End is how a turn would end.
	End loop.End `json:"end"`
	// Field is as in agent.Failure.
	Field string `json:"field,omitempty"`
	// Cause lists the valid choices for a model or effort that is unavailable.
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

// Probe starts the agent, with the folder, environment and sandbox of a command,
// to see whether it could take a turn with the profile's model and effort. That
// takes under a second for Claude Code and Codex, and a few for the others. In a
// sandbox, the environment must lead to a stand-in.
func (a Agent) Probe(ctx context.Context, as proc.Command, p spec.Profile) Report {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	r := Report{Name: a.Name, Installed: true, Billing: a.Billing(as.Env)}
	o := agent.Options{Profile: p, Dir: as.Dir, Env: as.Env, Ephemeral: true, StandIn: as.Policy != nil}
	o.Launch = func(c proc.Command) (*proc.Process, error) {
		c.Policy = as.Policy
		return agent.Unconfined(c)
	}
	if a.Install != "" {
		path, err := proc.LookPath(a.Name, as.Env)
		if err != nil {
			return Report{Name: a.Name, Problem: &Problem{End: loop.EndUnavailable, Cause: a.Name + " is not on the PATH", Fix: a.Install}}
		}
		r.Path = path
		r.Version = readVersion(ctx, path, o)
		if err := a.refuseIfOld(r.Version); err != nil {
			r.Problem = &Problem{End: loop.EndUnavailable, Cause: err.Error(), Fix: a.Install}
			return r
		}
	}

	s, err := a.start(ctx, o)
	if err != nil {
		r.Problem = a.problem(err)
		return r
	}
	info := s.Info()
	s.Close()
	r.Models = info.Models
	r.Login = info.Login
	if r.Login == agent.LoginNone {
		r.Problem = a.problem(agent.Fail(loop.EndLogin, "%s is not signed in", a.Name))
	}
	return r
}

func (a Agent) problem(err error) *Problem {
	r := agent.ResultOf(err)
	var field string
	if f, ok := errors.AsType[*agent.Failure](err); ok {
		field = f.Field
	}
	fix := "run the agent in a terminal to see what is wrong"
	switch {
	case r.End == loop.EndLogin:
		fix = a.SignIn
	case field != "":
		fix = "choose another --" + field
	case a.Install != "":
		fix = fmt.Sprintf("run `%s` to see what is wrong, or update it: %s", a.Name, a.Install)
	}
	return &Problem{End: r.End, Field: field, Cause: r.Error, Fix: fix}
}
