// Package claude drives Claude Code over its own stream of JSON lines, in both
// directions.
package claude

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

	"github.com/google/uuid"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
)

// Driver runs the claude on the PATH.
type Driver struct{}

type session struct {
	*stdio.Child
	options agent.Options
	calls   stdio.Calls

	mu sync.Mutex
	// paid is what the session had cost when its last turn ended.
	paid float64
	// counted is the same in tokens.
	counted int64
	// limit is the subscription's state, which is only sent when it changes.
	limit rateLimit
	turn  progress
	// asking holds what ends each request that awaits its answer.
	asking map[string]context.CancelCauseFunc
}

// Open starts Claude Code and learns its models and commands.
func (Driver) Open(ctx context.Context, o agent.Options) (agent.Session, error) {
	s, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func open(ctx context.Context, o agent.Options, flags ...string) (*session, error) {
	id := cmp.Or(o.Resume, uuid.NewString())
	args, vars := commandLine(o, id)
	child, err := stdio.Start(o, vars, "claude", append(args, flags...)...)
	if err != nil {
		return nil, err
	}
	s := &session{Child: child, options: o, asking: map[string]context.CancelCauseFunc{}}
	s.UpdateInfo(func(i *agent.Info) { i.ID = id })
	s.FollowJSON(s.handle)
	if err := s.initialize(ctx); err != nil {
		s.Kill()
		return nil, err
	}
	return s, nil
}

const (
	// alwaysOff lists the tools that would start a turn of their own, which nobody
	// would see and Stop could not reach.
	alwaysOff = "CronCreate,CronDelete,CronList,ScheduleWakeup,Monitor,Workflow,RemoteTrigger"
	// unattendedOff adds those that wait for a person, move the work out of the
	// workspace, or reach the person's other sessions.
	unattendedOff = alwaysOff + ",EnterPlanMode,EnterWorktree,ExitWorktree,ListAgents,SendMessage"
)

// An "ask" rule outranks the user's own "allow", so every MCP call comes to us.
const settings = `{"sandbox":{"enabled":false},"permissions":{"ask":["mcp__*"]}}`

func commandLine(o agent.Options, id string) (args, vars []string) {
	mode, session := "default", "--session-id="
	if o.Plan {
		mode = "plan"
	}
	if o.Resume != "" {
		session = "--resume="
	}
	args = []string{
		"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--permission-prompt-tool", "stdio", "--permission-mode", mode, "--settings", settings, session + id,
	}
	vars = []string{"CLAUDE_CODE_NO_MODEL_FALLBACK=1", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1"}
	if o.Profile.Model != "" {
		args = append(args, "--model="+o.Profile.Model)
	}
	if o.Profile.Effort != "" {
		// The variable outranks the flag, and a wrong value does not end the
		// program before it can list the right ones.
		vars = append(vars, "CLAUDE_CODE_EFFORT_LEVEL="+o.Profile.Effort)
	}
	for _, dir := range o.Folders {
		args = append(args, "--add-dir="+dir)
	}
	off := alwaysOff
	if o.Unattended {
		off = unattendedOff
	}
	args = append(args, "--disallowedTools="+off)
	// In a stand-in it is saved, so that a turn can go on after its login is renewed.
	if o.Ephemeral && !o.StandIn {
		args = append(args, "--no-session-persistence")
	}
	if o.Ephemeral || o.Unattended {
		vars = append(vars, "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
	}
	if o.Tools != nil {
		// Anyone can read a command line, so the values go by reference.
		env := map[string]string{}
		for _, pair := range o.Tools.Env {
			name, _, _ := strings.Cut(pair, "=")
			env[name] = "${RONDO_MCP_" + name + "}"
			vars = append(vars, "RONDO_MCP_"+pair)
		}
		server := stdio.Object{"command": o.Tools.Command, "args": append([]string{}, o.Tools.Args...), "env": env, "alwaysLoad": true}
		config, _ := json.Marshal(stdio.Object{"mcpServers": stdio.Object{agent.ServerName: server}})
		args = append(args, "--mcp-config="+string(config))
	}
	return args, vars
}

type account struct{ TokenSource, APIKeySource, APIProvider, SubscriptionType string }

func (a account) login() agent.Login {
	switch {
	case a.APIProvider != "" && a.APIProvider != "firstParty":
		return agent.LoginProvider
	case a.APIKeySource != "" && a.APIKeySource != "none", a.TokenSource == "ANTHROPIC_AUTH_TOKEN":
		return agent.LoginKey
	case a.TokenSource == "none":
		return agent.LoginNone
	case a.TokenSource != "" || a.SubscriptionType != "":
		return agent.LoginSubscription
	}
	return agent.LoginUnknown
}

func (s *session) initialize(ctx context.Context) error {
	var hello struct {
		Account  account
		Commands []struct{ Name, Description string }
		Models   []struct {
			Value, ResolvedModel, DisplayName, Description string
			SupportedEffortLevels                          []string
		}
	}
	if err := s.call(ctx, "initialize", &hello); err != nil {
		return err
	}
	var models, fullNames []agent.Model
	for _, m := range hello.Models {
		model := agent.Model{ID: m.Value, Name: m.DisplayName, Efforts: m.SupportedEffortLevels, Default: m.Value == "default"}
		// Whatever was asked for is listed too, known or not.
		if m.Description != "Custom model" {
			models = append(models, model)
		}
		fullNames = append(fullNames, agent.Model{ID: cmp.Or(m.ResolvedModel, m.Value), Efforts: model.Efforts})
	}
	s.UpdateInfo(func(i *agent.Info) {
		i.Models, i.Login = models, hello.Account.login()
		for _, c := range hello.Commands {
			i.Commands = append(i.Commands, agent.Command{Name: "/" + c.Name, About: c.Description})
		}
	})
	if err := s.choose(models, fullNames); err != nil {
		return err
	}
	if s.options.Resume != "" {
		var usage struct {
			Session struct {
				Cost float64 `json:"total_cost_usd"`
			}
		}
		// Versions that cannot say count a resumed session from zero.
		_ = s.call(ctx, "get_usage", &usage)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.paid = usage.Session.Cost
	}
	return ctx.Err()
}

// choose checks the profile. The list holds aliases only, so a model's full
// name is left for the service to refuse.
func (s *session) choose(models, fullNames []agent.Model) error {
	p := s.options.Profile
	named := func(m agent.Model) bool { return m.ID == p.Model }
	if !slices.ContainsFunc(models, named) && strings.ContainsAny(p.Model, "-/:[") {
		efforts := []string{"low", "medium", "high", "xhigh", "max"}
		if i := slices.IndexFunc(fullNames, named); i >= 0 {
			efforts = fullNames[i].Efforts
		}
		models = []agent.Model{{ID: p.Model, Efforts: efforts}}
	}
	return agent.Choose(p, models)
}

func (s *session) control(subtype string, then stdio.Then) {
	s.Send(stdio.Object{"type": "control_request", "request_id": s.calls.Expect(then), "request": stdio.Object{"subtype": subtype}})
}

func (s *session) call(ctx context.Context, subtype string, result any) error {
	err := s.Await(ctx, result, func(then stdio.Then) { s.control(subtype, then) })
	if _, known := errors.AsType[*agent.Failure](err); err != nil && !known {
		return fmt.Errorf("start claude: %w", err)
	}
	return err
}

func (s *session) Turn(ctx context.Context, spec agent.TurnInput) loop.Result {
	s.mu.Lock()
	s.turn = progress{}
	if !s.limit.resetAt().After(time.Now()) {
		s.limit = rateLimit{}
	}
	limit := s.limit
	s.mu.Unlock()

	return s.Run(ctx, spec, func(t *stdio.Collector) {
		if limit.IsUsingOverage && !spec.AllowOverage {
			t.Finish(limit.overage())
			return
		}
		s.Send(stdio.Object{"type": "user", "message": userMessage(spec)})
	}, func() { s.control("interrupt", nil) })
}

// userMessage puts a command last, in a block of its own. Claude Code expands it there, and keeps the prompt out of its arguments.
func userMessage(in agent.TurnInput) stdio.Object {
	if in.Command == "" {
		return stdio.Object{"role": "user", "content": in.Prompt}
	}
	return stdio.Object{"role": "user", "content": []stdio.Object{{"type": "text", "text": in.Prompt}, {"type": "text", "text": in.Command}}}
}

func (s *session) Close() {
	s.Child.Close()
	if s.options.Ephemeral && s.options.Resume == "" && !s.options.StandIn {
		// Long tool results are saved even when the conversation is not.
		stdio.RemoveSessionFiles(Folder.Path(s.options.Env), s.Info().ID,
			"projects/*/ID", "file-history/ID", "session-env/ID", "tasks/ID", "debug/ID.txt")
	}
}
