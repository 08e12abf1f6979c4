package registry

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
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
	// Cause lists the valid choices for a model or effort that is unavailable.
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

// Probe starts the agent, with the folder, environment and sandbox of a command,
// to see whether it could take a turn with the profile's model and effort. That
// takes under a second for Claude Code and Codex, and a few for the others.
func (a Agent) Probe(ctx context.Context, as proc.Command, p loop.Profile) Report {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	r := Report{Name: a.Name, Installed: true, Billing: a.Billing(as.Env)}
	var err error
	version := make(chan string, 1)
	if a.Install == "" {
		version <- ""
	} else if r.Path, err = proc.LookPath(a.Name, as.Env); err != nil {
		return Report{Name: a.Name, Problem: &Problem{loop.EndUnavailable, a.Name + " is not on the PATH", a.Install}}
	} else {
		go func(path string) { version <- versionOf(ctx, path, as) }(r.Path)
	}

	launch := func(c proc.Command) (*proc.Process, error) {
		c.Policy = as.Policy
		return agent.Unconfined(c)
	}
	s, err := a.driver.Open(ctx, agent.Options{Profile: p, Dir: as.Dir, Env: as.Env, Launch: launch, Ephemeral: true})
	if err == nil {
		info := s.Info()
		s.Close()
		if r.Models, r.Login = info.Models, info.Login; r.Login == agent.LoginNone {
			err = agent.Fail(loop.EndLogin, "%s is not signed in", a.Name)
		}
	}
	r.Version = <-version
	if err != nil {
		r.Problem = a.problem(agent.ResultOf(err), p)
	}
	return r
}

func (a Agent) problem(r loop.Result, p loop.Profile) *Problem {
	fix := "run the agent in a terminal to see what is wrong"
	switch {
	case r.End == loop.EndLogin:
		fix = a.SignIn
	case r.End == loop.EndUnavailable && p.Model+p.Effort != "":
		fix = "choose another --model or --effort"
	case a.Install != "":
		fix = fmt.Sprintf("run `%s` to see what is wrong, or update it: %s", a.Name, a.Install)
	}
	return &Problem{r.End, r.Error, fix}
}

func versionOf(ctx context.Context, path string, as proc.Command) string {
	var out strings.Builder
	as.Args = []string{path, "--version"}
	_, _ = proc.Run(ctx, as, &out)
	return regexp.MustCompile(`\d+\.\d+\.\d+\S*`).FindString(out.String())
}
