package registry

import (
	"context"
	"fmt"
	"os"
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

// Probe starts the agent, unconfined and in an empty folder, to see whether it
// could take a turn with the profile's model and effort. That takes under a
// second for Claude Code and Codex, and a few for the others.
func (a Agent) Probe(ctx context.Context, env []string, p loop.Profile) Report {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	r := Report{Name: a.Name, Installed: true, Billing: a.Billing(env)}
	dir, err := os.MkdirTemp("", "rondo-probe-")
	if err != nil {
		r.Problem = &Problem{loop.EndSetup, err.Error(), "set TMPDIR to a folder that can be written"}
		return r
	}
	defer os.RemoveAll(dir)

	version := make(chan string, 1)
	if a.Install == "" {
		version <- ""
	} else if r.Path, err = proc.LookPath(a.Name, env); err != nil {
		return Report{Name: a.Name, Problem: &Problem{loop.EndUnavailable, a.Name + " is not on the PATH", a.Install}}
	} else {
		go func(path string) { version <- versionOf(ctx, path, dir, env) }(r.Path)
	}

	s, err := a.driver.Open(ctx, agent.Options{Profile: p, Dir: dir, Env: env, Launch: agent.Unconfined, Ephemeral: true})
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

func versionOf(ctx context.Context, path, dir string, env []string) string {
	var out strings.Builder
	_, _ = proc.Run(ctx, proc.Command{Args: []string{path, "--version"}, Dir: dir, Env: env}, &out)
	return regexp.MustCompile(`\d+\.\d+\.\d+\S*`).FindString(out.String())
}
