// Package registry maps the name of an agent to its driver, and to what Rondo
// must know about it before it runs. Names from config.yaml are resolved by
// the caller.
package registry

import (
	"context"
	"strings"

	"github.com/rondo/rondo/internal/account"
	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/acp"
	"github.com/rondo/rondo/internal/agent/command"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

// Agent is an agent that can be named. It is itself an agent.Driver.
type Agent struct {
	// Name is a built-in name, "acp:COMMAND" or "cmd:COMMAND".
	Name string
	// Install is the command that installs a built-in agent.
	Install string
	// Oldest is the oldest version of a built-in agent that is accepted.
	Oldest string
	// SignIn says how to sign in.
	SignIn string
	// ReportsCost and ReportsTokens are false where a cap on that could never be
	// held. Where they are true, each turn still has to show it.
	ReportsCost, ReportsTokens bool
	// ToolsVisible says that its tool calls show as entries, so that silence
	// with none open means that it is stuck.
	ToolsVisible bool
	// ExpandsSkills says that it can expand a skill and still take the rest of a prompt as it is written.
	ExpandsSkills bool

	driver agent.Driver
	state  state.State
	local  localFiles
	// login is set for an agent whose login Rondo can have renewed.
	login *login
	// olderFault says what is wrong with the versions before Oldest.
	olderFault string
	// billing says which of a key and a subscription pays, if both are there.
	billing func(env []string) string
	// signsInWith returns the person's other accounts that it needs to reach its model.
	signsInWith func(env []string, model string) account.Loan
	// usesKeychain says that on macOS it may keep its login, or its MCP servers' tokens, there.
	usesKeychain bool
	// account reads which account it is signed in to.
	account func(env []string) string
}

// Find returns the agent of that name, installed or not.
func Find(name string) (Agent, error) {
	kind, line, custom := strings.Cut(name, ":")
	if custom && strings.TrimSpace(line) == "" {
		return Agent{}, fault.Invalid("agent", "%q names no command: write one after the colon", name)
	}
	a := Agent{Name: name, SignIn: "sign in to the agent in a terminal"}
	if custom && kind == "cmd" {
		a.driver = command.Driver{Line: line}
		return a, nil
	}
	if custom && kind == "acp" {
		a.driver = acp.Driver{Line: line}
		a.ToolsVisible = true
		a.ReportsCost = true
		a.ReportsTokens = true
		return a, nil
	}
	for _, b := range Builtin() {
		if b.Name == name {
			return b, nil
		}
	}
	return Agent{}, fault.Invalid("agent", "there is no agent %q", name).Among(append(Names(), "acp:COMMAND", "cmd:COMMAND")...)
}

// Installed returns the built-in agents on the PATH of env, in order of preference.
func Installed(env []string) []Agent {
	var found []Agent
	for _, a := range Builtin() {
		if !a.Missing(env) {
			found = append(found, a)
		}
	}
	return found
}

// Missing reports whether it is a built-in agent that is not on the PATH of env.
func (a Agent) Missing(env []string) bool {
	if a.Install == "" {
		return false
	}
	_, err := proc.LookPath(a.Name, env)
	return err != nil
}

// First returns the first agent installed, or an error that says how to get one.
func First(env []string) (Agent, error) {
	if found := Installed(env); len(found) > 0 {
		return found[0], nil
	}
	var ways strings.Builder
	for _, a := range Builtin() {
		ways.WriteString("\n  " + a.Install)
	}
	return Agent{}, fault.Invalid("agent", "no coding agent is installed; name any program with %s, or install one:%s",
		fault.Setting("agent", "cmd:COMMAND"), ways.String())
}

// Open opens a session whose failures name their fix.
func (a Agent) Open(ctx context.Context, o agent.Options) (agent.Session, error) {
	if a.Missing(o.Env) {
		return nil, agent.Fail(loop.EndUnavailable, "%s is not on the PATH; install it with: %s", a.Name, a.Install)
	}
	if err := a.checkVersion(ctx, o); err != nil {
		return nil, err
	}
	s, err := a.start(ctx, o)
	if err != nil {
		r := a.addSignInHint(agent.ResultOf(err))
		return nil, &agent.Failure{End: r.End, Message: r.Error, ResetAt: r.ResetAt}
	}
	return withSignInHint{s, a}, nil
}

// start opens the driver, with the login protected.
func (a Agent) start(ctx context.Context, o agent.Options) (agent.Session, error) {
	o.LockRenewals = a.renewalLock(o.Env)
	if !o.StandIn {
		a.RenewIfDue(ctx, o.Env, o.Launch)
	}
	return a.driver.Open(ctx, o)
}

func (a Agent) addSignInHint(r loop.Result) loop.Result {
	if r.End == loop.EndLogin {
		r.Error = strings.TrimRight(r.Error, ".") + "; " + a.SignIn
	}
	return r
}

type withSignInHint struct {
	agent.Session
	agent Agent
}

func (s withSignInHint) Turn(ctx context.Context, t agent.TurnInput) loop.Result {
	return s.agent.addSignInHint(s.Session.Turn(ctx, t))
}
