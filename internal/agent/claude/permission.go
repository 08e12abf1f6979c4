package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
)

// permission is a control request from Claude Code.
type permission struct {
	Subtype string
	Tool    string `json:"tool_name"`
	Input   json.RawMessage
}

// input holds the arguments of the built-in tools that people need to see.
type input struct {
	FilePath                                              string `json:"file_path"`
	NotebookPath                                          string `json:"notebook_path"`
	Path, Command, Pattern, URL, Query, Description, Plan string
	Content                                               string
	OldString                                             string `json:"old_string"`
	NewString                                             string `json:"new_string"`
	Questions                                             []struct {
		Question string
		Options  []struct{ Label string }
	}
}

func title(tool string, in input) string {
	if server, name, ok := agent.SplitMCP(tool); ok {
		return server + ": " + name
	}
	return strings.TrimSpace(tool + " " + cmp.Or(in.Command, in.FilePath, in.NotebookPath, in.Pattern, in.URL, in.Query, in.Description))
}

var errWithdrawn = errors.New("the agent withdrew its request")

// serve answers a request in the background. It is noted first, since the very
// next line may withdraw it.
func (s *session) serve(t *stdio.Collector, id string, p permission) {
	ctx, end := context.WithCancelCause(t.Context())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asking[id] = end
	s.Go(func() {
		defer s.withdraw(id)
		response := stdio.Object{"subtype": "error", "request_id": id, "error": "unsupported request: " + p.Subtype}
		if p.Subtype == "can_use_tool" {
			response = stdio.Object{"subtype": "success", "request_id": id, "response": s.decide(ctx, t, p)}
		}
		if !errors.Is(context.Cause(ctx), errWithdrawn) {
			s.Send(stdio.Object{"type": "control_response", "response": response})
		}
	})
}

// withdraw ends the wait for an answer, as when a hook has given one.
func (s *session) withdraw(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if end := s.asking[id]; end != nil {
		end(errWithdrawn)
		delete(s.asking, id)
	}
}

func (s *session) decide(ctx context.Context, t *stdio.Collector, p permission) stdio.Object {
	var in input
	stdio.Decode(p.Input, &in)
	if p.Tool == "AskUserQuestion" {
		return ask(ctx, t, p, in)
	}

	r := agent.Request{Kind: agent.Other, Tool: p.Tool, Title: title(p.Tool, in)}
	switch p.Tool {
	case "Read", "Glob", "Grep":
		r.Kind, r.Paths = agent.Read, stdio.Paths(s.options.Dir, in.FilePath, in.Path)
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		r.Kind, r.Paths = agent.Edit, stdio.Paths(s.options.Dir, in.FilePath, in.NotebookPath)
		r.Text = cmp.Or(stdio.Change(in.OldString, in.NewString+in.Content), string(p.Input))
	case "Bash", "PowerShell", "Monitor":
		r.Kind, r.Text = agent.Execute, in.Command
	case "WebFetch", "WebSearch":
		r.Kind = agent.Fetch
	case "ExitPlanMode":
		r.Kind = agent.Plan
		r.Title = "Approve the plan"
		r.Text = cmp.Or(in.Plan, t.Reply())
	}
	if server, tool, ok := agent.SplitMCP(p.Tool); ok {
		r.Kind = agent.MCP
		r.Server = server
		r.Tool = tool
		r.Text = string(p.Input)
	}

	answer := t.AskWhile(ctx, r)
	if !answer.Allow {
		return deny(t, answer)
	}
	allow := stdio.Object{"behavior": "allow", "updatedInput": p.Input}
	if r.Kind == agent.Plan {
		// Left to itself it would go to a mode in which a model grants permission.
		allow["updatedPermissions"] = []stdio.Object{{"type": "setMode", "mode": "default", "destination": "session"}}
	}
	return allow
}

func ask(ctx context.Context, t *stdio.Collector, p permission, in input) stdio.Object {
	answers := map[string]string{}
	for _, q := range in.Questions {
		r := agent.Request{Kind: agent.Question, Tool: p.Tool, Text: q.Question}
		for _, o := range q.Options {
			r.Choices = append(r.Choices, o.Label)
		}
		answer := t.AskWhile(ctx, r)
		if !answer.Allow {
			return deny(t, answer)
		}
		answers[q.Question] = answer.Text
	}
	updated := stdio.Object{}
	stdio.Decode(p.Input, &updated)
	if updated == nil {
		return deny(t, agent.Answer{})
	}
	updated["answers"] = answers
	return stdio.Object{"behavior": "allow", "updatedInput": updated}
}

func deny(t *stdio.Collector, a agent.Answer) stdio.Object {
	return stdio.Object{"behavior": "deny", "message": cmp.Or(a.Text, "The request was refused."), "interrupt": t.Context().Err() != nil}
}
