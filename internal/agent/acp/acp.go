// Package acp drives any agent that speaks version 1 of the Agent Client
// Protocol, and knows what OpenCode and Gemini CLI need beyond it.
package acp

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/text"
)

const protocolVersion = 1

// Driver runs a shell line that starts an agent.
type Driver struct{ Line string }

// Open starts the agent and a session in it.
func (d Driver) Open(ctx context.Context, o agent.Options) (agent.Session, error) {
	// The line may well start OpenCode.
	child, err := stdio.StartShell(o, []string{newOpenCodePort().guard()}, d.Line)
	if err != nil {
		return nil, err
	}
	return open(ctx, child, o, dialect{})
}

// dialect is where one agent goes beyond the protocol, or falls short of it.
type dialect struct {
	// mcp reads the server and tool from a call's title.
	mcp func(title string) (server, tool string, ok bool)
	// announcesRun is set if a call never runs while it is pending.
	announcesRun bool
	// resumesInFirstFolder is set if a resumed session runs in its first folder,
	// whichever is asked for.
	resumesInFirstFolder bool
	// removeSession removes an ephemeral session's files.
	// outputFiles are the files to which it said that it wrote long tool results.
	removeSession func(id string, outputFiles []string)
	// failedRequest reads, from a line of stderr, why a model request failed.
	failedRequest func(line string) (cause string, ok bool)
	// exits explains exit codes.
	exits map[int]*agent.Failure
}

type session struct {
	*stdio.Child
	dialect
	rpc     *stdio.RPC
	options agent.Options
	// listed ends when the agent has sent its commands.
	listed     context.Context
	noteListed context.CancelFunc

	mu sync.Mutex
	// cost is that of the whole session.
	cost float64
	// costKnown is false from a resume until the agent first names its cost.
	costKnown   bool
	outputFiles []string
	turn        progress
}

func open(ctx context.Context, child *stdio.Child, o agent.Options, d dialect) (agent.Session, error) {
	s := &session{Child: child, dialect: d, rpc: stdio.NewRPC(child), options: o, costKnown: o.Resume == ""}
	s.listed, s.noteListed = context.WithCancel(context.Background())
	if d.failedRequest != nil {
		child.OnStderr(s.logged)
	}
	s.rpc.Listen(s.notified, s.serve)
	err := s.start(ctx)
	if err == nil {
		s.awaitCommands(ctx)
		return s, nil
	}
	if refusal, ok := errors.AsType[*stdio.RPCError](err); ok {
		err = classify(refusal, func(text string) *agent.Failure { return agent.Classify(text, time.Now(), nil) })
	} else if s.Ended() && s.Exit() == loop.ExitNotFound {
		err = agent.Fail(loop.EndUnavailable, "%v", err)
	} else if s.Ended() && d.exits[s.Exit()] != nil {
		err = d.exits[s.Exit()]
	}
	s.Kill()
	return nil, err
}

// commandsTime is how long an agent's commands are waited for. They follow the new session unasked, or never come.
const commandsTime = 10 * time.Second

func (s *session) awaitCommands(ctx context.Context) {
	if !s.options.NeedsCommands {
		return
	}
	select {
	case <-s.listed.Done():
	case <-ctx.Done():
	case <-time.After(commandsTime):
	}
}

type capabilities struct {
	LoadSession         bool
	SessionCapabilities struct{ Resume, AdditionalDirectories *struct{} }
}

func (s *session) start(ctx context.Context) error {
	o := s.options
	var hello struct {
		ProtocolVersion   int
		AgentCapabilities capabilities
	}
	err := s.rpc.Call(ctx, "initialize", stdio.Object{
		"protocolVersion": protocolVersion, "clientCapabilities": stdio.Object{},
		"clientInfo": stdio.Object{"name": "rondo", "version": "1"},
	}, &hello)
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != protocolVersion {
		return agent.Fail(loop.EndUnavailable, "the agent speaks version %d of ACP, and Rondo version %d", hello.ProtocolVersion, protocolVersion)
	}

	can := hello.AgentCapabilities
	method, params := "session/new", stdio.Object{"cwd": o.Dir, "mcpServers": servers(o.Tools)}
	if len(o.Folders) > 0 && can.SessionCapabilities.AdditionalDirectories != nil {
		params["additionalDirectories"] = o.Folders
	}
	if o.Resume != "" {
		params["sessionId"] = o.Resume
		method, err = s.resumeBy(ctx, can)
		if err != nil {
			return err
		}
	}
	got := offer{SessionID: o.Resume}
	if err := s.rpc.Call(ctx, method, params, &got); err != nil {
		return err
	}
	s.UpdateInfo(func(i *agent.Info) { i.ID = got.SessionID })
	return s.configure(ctx, got)
}

func servers(tools *agent.Server) []stdio.Object {
	if tools == nil {
		return []stdio.Object{}
	}
	env := []stdio.Object{}
	for _, pair := range tools.Env {
		name, value, _ := strings.Cut(pair, "=")
		env = append(env, stdio.Object{"name": name, "value": value})
	}
	return []stdio.Object{{"name": agent.ServerName, "command": tools.Command, "args": append([]string{}, tools.Args...), "env": env}}
}

// resumeBy picks the method that continues a session. Loading replays the
// conversation, which is dropped since no turn is open.
func (s *session) resumeBy(ctx context.Context, can capabilities) (string, error) {
	if s.resumesInFirstFolder {
		type listed struct{ SessionID, Cwd string }
		var here struct{ Sessions []listed }
		if err := s.rpc.Call(ctx, "session/list", stdio.Object{"cwd": s.options.Dir}, &here); err != nil {
			return "", err
		}
		startedHere := func(l listed) bool { return l.SessionID == s.options.Resume && sameFolder(l.Cwd, s.options.Dir) }
		if !slices.ContainsFunc(here.Sessions, startedHere) {
			return "", agent.Fail(loop.EndFailed, "session %s did not start in %s, and this agent cannot move one", s.options.Resume, s.options.Dir)
		}
	}
	switch {
	case can.SessionCapabilities.Resume != nil:
		return "session/resume", nil
	case can.LoadSession:
		return "session/load", nil
	}
	return "", agent.Fail(loop.EndFailed, "this agent cannot resume a session")
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (s *session) Turn(ctx context.Context, spec agent.TurnInput) loop.Result {
	s.mu.Lock()
	s.turn = progress{paid: s.cost, calls: map[string]toolCall{}}
	s.mu.Unlock()
	id := s.Info().ID
	return s.Run(ctx, spec, func(t *stdio.Collector) {
		prompt := strings.Join(text.Filled(spec.Command, spec.Prompt), "\n\n") // A command is known only at the very start.
		params := stdio.Object{"sessionId": id, "prompt": []stdio.Object{{"type": "text", "text": prompt}}}
		s.rpc.Send("session/prompt", params, func(result json.RawMessage, err error) { s.finish(t, result, err) })
	}, func() { s.rpc.Notify("session/cancel", stdio.Object{"sessionId": id}) })
}

func (s *session) Close() {
	s.Child.Close()
	if s.options.Ephemeral && s.options.Resume == "" && s.removeSession != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.removeSession(s.Info().ID, s.outputFiles)
	}
}
