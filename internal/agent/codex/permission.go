package codex

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
)

// request holds the parameters of every request that is answered.
type request struct {
	ItemID, Command, Reason, ServerName, Message string
	Meta                                         struct {
		Kind string `json:"codex_approval_kind"`
	} `json:"_meta"`
	Questions []struct {
		ID, Question string
		Options      []struct{ Label string }
	}
}

func (s *session) serve(t *stdio.Collector, method string, params json.RawMessage) stdio.Object {
	var p request
	stdio.Decode(params, &p)
	switch method {
	case "item/commandExecution/requestApproval":
		r := agent.Request{Kind: agent.Execute, Tool: "shell", Title: "Run " + cmp.Or(p.Command, p.Reason), Text: p.Command}
		return stdio.Object{"decision": decide(t, r)}
	case "item/fileChange/requestApproval":
		call := s.call(func(i item) bool { return i.ID == p.ItemID })
		r := agent.Request{Kind: agent.Edit, Tool: "apply_patch", Title: call.title(), Paths: stdio.Paths(s.options.Dir, call.paths()...)}
		for _, change := range call.Changes {
			r.Text += change.Diff
		}
		return stdio.Object{"decision": decide(t, r)}
	case "mcpServer/elicitation/request":
		// Anything else is a form of the server's own, which nobody can fill in.
		if p.Meta.Kind != "mcp_tool_call" {
			return stdio.Object{"action": "decline"}
		}
		// The request names its tool only in a sentence. With several calls open,
		// that decides which of them is meant.
		call := s.call(func(i item) bool { return i.Server == p.ServerName && strings.Contains(p.Message, `"`+i.Tool+`"`) })
		r := agent.Request{
			Kind: agent.MCP, Server: p.ServerName, Tool: call.Tool, Title: cmp.Or(call.title(), p.Message), Text: string(call.Arguments),
		}
		return stdio.Object{"action": decide(t, r), "content": stdio.Object{}}
	case "item/permissions/requestApproval":
		// These widen Codex's own sandbox, which is off.
		return stdio.Object{"permissions": stdio.Object{}}
	case "item/tool/requestUserInput":
		return stdio.Object{"answers": ask(t, p)}
	}
	return nil
}

// call finds an open tool call.
func (s *session) call(is func(item) bool) item {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.turn.open, is); i >= 0 {
		return s.turn.open[i]
	}
	return item{}
}

func decide(t *stdio.Collector, r agent.Request) string {
	r.DropsReason = true
	switch {
	case t.Ask(r).Allow:
		return "accept"
	case t.Context().Err() != nil:
		return "cancel"
	}
	return "decline"
}

func ask(t *stdio.Collector, p request) stdio.Object {
	answers := stdio.Object{}
	for _, q := range p.Questions {
		r := agent.Request{Kind: agent.Question, Tool: "request_user_input", Text: q.Question}
		for _, o := range q.Options {
			r.Choices = append(r.Choices, o.Label)
		}
		answer := t.Ask(r)
		if !answer.Allow {
			break
		}
		answers[q.ID] = stdio.Object{"answers": []string{answer.Text}}
	}
	return answers
}
