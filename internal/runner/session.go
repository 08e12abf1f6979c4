package runner

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/account"
	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/sandbox"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/spec"
)

// Options is all that is fixed for the life of a session.
type Options struct {
	// Profile's agent is a built-in name, "acp:COMMAND" or "cmd:COMMAND".
	Profile spec.Profile
	Role    spec.Role
	// Token is what the agent calls Rondo's tools with. Without one it has none.
	Token string
	// Allow lists tools that are granted although the sandbox does not contain them.
	Allow []string
	// StartTime bounds the agent's start. Default: DefaultSilence.
	StartTime time.Duration
	// These are as in agent.Options.
	Plan, Unattended, Ephemeral, Ahead, NeedsCommands bool
	Resume                                            string
}

// Session is an agent that is ready for a prompt.
type Session struct {
	agent    agent.Session
	options  Options
	policy   *sandbox.Policy // nil without a sandbox
	place    Place
	masker   secret.Masker
	accounts account.Access
	// toolsVisible says that silence with no tool open means that it is stuck.
	toolsVisible bool
	// expandsSkills is as in registry.Agent.
	expandsSkills bool
	// number is that of the current turn, for an agent that is started again for each turn.
	number int

	// launched holds the programs that were started for the agent.
	launchedMu sync.Mutex
	launched   []*proc.Process
}

// Open starts an agent at the site. The context bounds the start alone. Pass an
// error to agent.ResultOf to learn its End.
func (s *Site) Open(ctx context.Context, o Options) (*Session, error) {
	found, err := registry.Find(o.Profile.Agent)
	if err != nil {
		return nil, agent.Fail(loop.EndUnavailable, "%v", err)
	}
	s = s.withOwnLogin(found, o.Profile.Model)
	standIn, policy, err := s.sandboxFor(found, o)
	if err != nil {
		return nil, agent.Fail(loop.EndSetup, "%v", err)
	}
	session := &Session{
		options: o, policy: policy, place: s.place, accounts: s.Accounts(),
		masker: secret.New(slices.Concat(s.place.Env, s.Env), o.Token), toolsVisible: found.ToolsVisible, expandsSkills: found.ExpandsSkills,
	}

	bin := s.host.home.Bin()
	vars := []string{"RONDO_ROLE=" + string(o.Role), "RONDO_SERVER=" + s.host.server, "RONDO_TOKEN=" + o.Token}
	path := "PATH=" + strings.TrimSuffix(bin+":"+proc.Getenv(s.Env, "PATH"), ":")
	options := agent.Options{
		Profile: o.Profile, Dir: filepath.Join(s.place.Dir, s.place.Folder), Env: proc.Setenv(standIn.Env, append(vars, path)...),
		Launch: session.launch, Folders: s.place.Writable, Plan: o.Plan, Unattended: o.Unattended, Ephemeral: o.Ephemeral, Resume: o.Resume,
		Ahead: o.Ahead, NeedsCommands: o.NeedsCommands, StandIn: policy != nil,
	}
	if o.Token != "" {
		options.Tools = &agent.Server{Command: filepath.Join(bin, "rondo"), Args: []string{"mcp"}, Env: vars}
	}

	limit := cmp.Or(o.StartTime, DefaultSilence)
	starting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	open := found.Open
	if found.NeverRenews() || policy != nil && found.LoginFiles(s.Env) != nil {
		open = (&renewingSession{site: s, agent: found, tokens: standIn.Tokens}).open
	}
	session.agent, err = open(starting, options)
	if err == nil {
		return session, nil
	}
	r := agent.ResultOf(err)
	switch {
	case ctx.Err() != nil:
		r = agent.ResultOf(context.Canceled)
	case errors.Is(starting.Err(), context.DeadlineExceeded):
		r.End, r.Error = loop.EndFailed, "the agent did not start within "+spec.Duration(limit).String()
	}
	return nil, &agent.Failure{End: r.End, Message: session.masker.Mask(r.Error), ResetAt: r.ResetAt}
}

func (s *Session) launch(c proc.Command) (*proc.Process, error) {
	c.Policy, c.Lock = s.policy, s.place.Lock
	if s.number > 0 {
		c.Env = append(slices.Clip(c.Env), "RONDO_ITERATION="+strconv.Itoa(s.number))
	}
	p, err := proc.Start(context.Background(), c)
	if err != nil {
		return nil, err
	}
	s.launchedMu.Lock()
	defer s.launchedMu.Unlock()
	s.launched = append(slices.DeleteFunc(s.launched, (*proc.Process).Ended), p)
	return p, nil
}

// Sockets is proc.Process.Sockets for the agent's programs.
func (s *Session) Sockets() (sockets []string, known bool) {
	s.launchedMu.Lock()
	defer s.launchedMu.Unlock()
	s.launched = slices.DeleteFunc(s.launched, (*proc.Process).Ended)
	for _, p := range s.launched {
		its, known := p.Sockets()
		if !known {
			return nil, false
		}
		sockets = append(sockets, its...)
	}
	return sockets, true
}

// Running reports whether any of the agent's programs is running. A cmd: agent has none between its turns.
func (s *Session) Running() bool {
	s.launchedMu.Lock()
	defer s.launchedMu.Unlock()
	return slices.ContainsFunc(s.launched, func(p *proc.Process) bool { return !p.Ended() })
}

// Info describes the session as it is now.
func (s *Session) Info() agent.Info { return s.agent.Info() }

// Ended reports whether the agent is gone, so that no turn can succeed.
func (s *Session) Ended() bool { return s.agent.Ended() }

// Close returns once the agent and all that it started are gone.
func (s *Session) Close() { s.agent.Close() }
