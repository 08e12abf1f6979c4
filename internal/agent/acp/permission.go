package acp

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
)

func (s *session) serve(t *stdio.Collector, method string, params json.RawMessage) stdio.Object {
	if method != "session/request_permission" {
		return nil
	}
	var p struct {
		ToolCall toolCall
		Options  []struct{ OptionID, Kind string }
	}
	stdio.Decode(params, &p)
	s.mu.Lock()
	known := s.turn.calls[p.ToolCall.ToolCallID]
	s.mu.Unlock()
	call := p.ToolCall.over(known)
	if call.Content == nil {
		call.Content = known.Content
	}

	wanted := []string{"reject_once", "reject_always"}
	if t.Ask(s.request(call)).Allow {
		wanted = []string{"allow_once", "allow_always"}
	}
	for _, kind := range wanted {
		for _, o := range p.Options {
			if o.Kind == kind && t.Context().Err() == nil {
				return stdio.Object{"outcome": stdio.Object{"outcome": "selected", "optionId": o.OptionID}}
			}
		}
	}
	return stdio.Object{"outcome": stdio.Object{"outcome": "cancelled"}}
}

func (s *session) request(c toolCall) agent.Request {
	text, paths := c.contents()
	for _, l := range c.Locations {
		paths = append(paths, l.Path)
	}
	r := agent.Request{Kind: agent.Other, Tool: cmp.Or(c.Kind, c.Title), Title: c.Title, Paths: stdio.Paths(s.options.Dir, paths...)}
	r.DropsReason = true
	switch c.Kind {
	case "read", "search":
		r.Kind = agent.Read
	case "edit", "delete", "move":
		r.Kind, r.Text = agent.Edit, text
	case "execute":
		r.Kind, r.Text = agent.Execute, cmp.Or(c.input().Command, c.Title)
	case "fetch":
		r.Kind = agent.Fetch
	}
	if c.Kind == "switch_mode" || strings.HasPrefix(c.ToolCallID, "exit_plan_mode") {
		r.Kind, r.Text = agent.Plan, cmp.Or(c.input().Plan, text)
	}
	if server, tool, ok := s.mcpTool(c, r.Kind); ok {
		r.Kind = agent.MCP
		r.Server = server
		r.Tool = tool
		r.Text = string(c.RawInput)
	}
	return r
}

// mcpTool finds the MCP tool behind a call, for which ACP has no field.
func (s *session) mcpTool(c toolCall, kind agent.RequestKind) (server, tool string, ok bool) {
	switch gemini, in := c.Meta.Gemini.MCP, c.input(); {
	case gemini.Server != "":
		return gemini.Server, gemini.Tool, true
	case in.Server != "" && c.Title == "mcp."+in.Server+"."+in.Tool: // Codex's adapter
		return in.Server, in.Tool, true
	case kind != agent.Other:
		// The model words the titles of the other kinds.
		return "", "", false
	case s.mcp != nil:
		return s.mcp(c.Title)
	}
	return agent.SplitMCP(c.Title)
}
