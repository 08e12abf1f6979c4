// Package codex drives Codex through `codex app-server`, which speaks JSON-RPC.
package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/proc"
)

// Driver runs the codex on the PATH.
type Driver struct{}

type session struct {
	*stdio.Child
	rpc     *stdio.RPC
	options agent.Options
	// model and effort are those that the thread started with.
	model, effort string

	mu       sync.Mutex
	planning bool
	limits   rateLimits
	// totals holds the tokens of each thread; subagents have their own.
	totals map[string]int64
	turn   progress
}

// Open starts Codex and a thread in it. That Codex cannot renew its login: see Renew.
func (Driver) Open(ctx context.Context, o agent.Options) (agent.Session, error) {
	o.Env = proc.Setenv(o.Env, noRenewal)
	// After SIGTERM, Codex waits two seconds for MCP servers that are already dead.
	grace := 100 * time.Millisecond
	if o.Ephemeral {
		grace = time.Millisecond
	}
	s, err := connect(ctx, stdio.WithGrace(o, grace))
	if err != nil {
		return nil, err
	}
	s.SkipGraceAfterTurn()
	if err := s.startThread(ctx); err != nil {
		return nil, s.abandon(err)
	}
	return s, nil
}

// connect starts Codex alone. Its hooks and MCP servers come with a thread.
func connect(ctx context.Context, o agent.Options) (*session, error) {
	// Unless told that the folder is trusted, Codex adds that to the user's
	// config.toml. Told this early, it also lists the project's MCP servers.
	dir, _ := json.Marshal(o.Dir) // a JSON string is a TOML string
	args := []string{"app-server", "-c", fmt.Sprintf(`projects={%s={trust_level="trusted"}}`, dir)}
	if o.StandIn {
		// The person's own setting would outrank the variable.
		kept, _ := json.Marshal(proc.Getenv(o.Env, databaseDir))
		args = append(args, "-c", "sqlite_home="+string(kept))
	}
	child, err := stdio.Start(o, nil, "codex", args...)
	if err != nil {
		return nil, err
	}
	s := &session{Child: child, rpc: stdio.NewRPC(child), options: o, planning: o.Plan, totals: map[string]int64{}}
	s.rpc.Listen(s.notified, s.serve)
	// Plan mode, and ending a command after an interrupt, are experimental.
	hello := stdio.Object{"clientInfo": stdio.Object{"name": "rondo", "version": "1"}, "capabilities": stdio.Object{"experimentalApi": true}}
	if err := s.rpc.Call(ctx, "initialize", hello, nil); err != nil {
		return nil, s.abandon(err)
	}
	s.rpc.Notify("initialized", stdio.Object{})
	return s, nil
}

// abandon ends a Codex whose start has failed.
func (s *session) abandon(err error) error {
	s.Kill()
	if _, known := errors.AsType[*agent.Failure](err); known {
		return err
	}
	return fmt.Errorf("start codex: %w", err)
}

// settings is the part of the user's configuration that matters here.
type settings struct {
	Model   string
	Servers map[string]struct{ Tools map[string]json.RawMessage } `json:"mcp_servers"`
}

func (s *session) startThread(ctx context.Context) error {
	o := s.options
	var user struct{ Config settings }
	if err := s.rpc.Call(ctx, "config/read", stdio.Object{"cwd": o.Dir}, &user); err != nil {
		return err
	}
	s.readAccount(ctx)
	// Listing can take a trip to the service, and nobody reads an unattended one's.
	if !o.Unattended || o.Profile.Model != "" || o.Profile.Effort != "" {
		if err := s.readModels(ctx, user.Config.Model); err != nil {
			return err
		}
		if err := agent.Choose(o.Profile, s.Info().Models); err != nil {
			return err
		}
	}
	if !o.Unattended || o.NeedsCommands {
		s.readSkills(ctx)
	}

	method, params := "thread/start", stdio.Object{"ephemeral": o.Ephemeral}
	if o.Resume != "" {
		method, params = "thread/resume", stdio.Object{"threadId": o.Resume, "excludeTurns": true}
	}
	params["cwd"], params["config"] = o.Dir, overrides(o, user.Config)
	params["sandbox"], params["approvalPolicy"], params["approvalsReviewer"] = "danger-full-access", "untrusted", "user"
	if o.Profile.Model != "" {
		params["model"] = o.Profile.Model
	}
	var started struct {
		Thread                 struct{ ID string }
		Model, ReasoningEffort string
	}
	if err := s.rpc.Call(ctx, method, params, &started); err != nil {
		return err
	}
	s.model, s.effort = started.Model, cmp.Or(o.Profile.Effort, started.ReasoningEffort)
	s.UpdateInfo(func(i *agent.Info) { i.ID = started.Thread.ID })
	return nil
}

// overrides is laid over the user's config.toml, for this thread only.
func overrides(o agent.Options, user settings) stdio.Object {
	servers := stdio.Object{}
	for name, server := range user.Servers {
		// Otherwise tools that are read-only or approved before would run unasked.
		tools := stdio.Object{}
		for tool := range server.Tools {
			tools[tool] = stdio.Object{"approval_mode": "prompt"}
		}
		servers[name] = stdio.Object{"default_tools_approval_mode": "prompt", "tools": tools}
	}
	if o.Tools != nil {
		env := map[string]string{}
		for _, pair := range o.Tools.Env {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		servers[agent.ServerName] = stdio.Object{
			"command": o.Tools.Command, "args": append([]string{}, o.Tools.Args...), "env": env,
			"enabled": true, "required": true, "default_tools_approval_mode": "approve",
			// A call can wait for the person to answer a card.
			"tool_timeout_sec": 24 * 60 * 60,
		}
	}
	config := stdio.Object{
		"mcp_servers": servers,
		"apps._default.default_tools_approval_mode": "prompt",
		// A login shell would replace the PATH that the caller made.
		"allow_login_shell": false,
	}
	// A goal starts turns of its own, which nobody would see and Stop could not reach.
	config["features.goals"] = false
	if o.Ephemeral {
		config["features.shell_snapshot"] = false
	}
	return config
}

func (s *session) readAccount(ctx context.Context) {
	var got struct {
		Account            *struct{ Type string }
		RequiresOpenaiAuth bool
	}
	if s.rpc.Call(ctx, "account/read", stdio.Object{}, &got) != nil {
		return
	}
	s.UpdateInfo(func(i *agent.Info) {
		switch {
		case !got.RequiresOpenaiAuth:
			i.Login = agent.LoginProvider
		case got.Account == nil:
			i.Login = agent.LoginNone
		case got.Account.Type == "chatgpt":
			i.Login = agent.LoginSubscription
		default:
			i.Login = agent.LoginKey
		}
	})
}

// readModels lists Codex's models and the configured one, which may be of the
// user's own provider.
func (s *session) readModels(ctx context.Context, configured string) error {
	var list struct {
		Data []struct {
			Model, DisplayName        string
			Hidden, IsDefault         bool
			SupportedReasoningEfforts []struct{ ReasoningEffort string }
		}
	}
	if err := s.rpc.Call(ctx, "model/list", stdio.Object{"includeHidden": true, "limit": 1000}, &list); err != nil {
		return err
	}
	var models []agent.Model
	var usualEfforts []string
	for _, m := range list.Data {
		model := agent.Model{ID: m.Model, Name: m.DisplayName, Default: m.Model == configured || configured == "" && m.IsDefault}
		for _, e := range m.SupportedReasoningEfforts {
			model.Efforts = append(model.Efforts, e.ReasoningEffort)
		}
		if m.IsDefault {
			usualEfforts = model.Efforts
		}
		if !m.Hidden || model.Default || m.Model == s.options.Profile.Model {
			models = append(models, model)
		}
	}
	if configured != "" && !slices.ContainsFunc(models, func(m agent.Model) bool { return m.Default }) {
		models = append(models, agent.Model{ID: configured, Efforts: usualEfforts, Default: true})
	}
	s.UpdateInfo(func(i *agent.Info) { i.Models = models })
	return nil
}

// readSkills ignores a failure, since a skill can also be found by its file.
func (s *session) readSkills(ctx context.Context) {
	var list struct {
		Data []struct {
			Skills []struct {
				Name, Description, Path string
				Enabled                 bool
			}
		}
	}
	_ = s.rpc.Call(ctx, "skills/list", stdio.Object{"cwds": []string{s.options.Dir}}, &list)
	s.UpdateInfo(func(i *agent.Info) {
		for _, folder := range list.Data {
			for _, skill := range folder.Skills {
				if skill.Enabled {
					i.Commands = append(i.Commands, agent.Command{Name: "$" + skill.Name, About: skill.Description, File: skill.Path})
				}
			}
		}
	})
}
