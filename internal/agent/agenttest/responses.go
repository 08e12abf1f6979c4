package agenttest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// responses is OpenAI's Responses API, with Codex's tools. Its models call most
// of them from JavaScript, through one tool named exec.
type responses struct{}

func (responses) read(_ *http.Request, body []byte) conversation {
	var r struct {
		Model     string
		Session   string `json:"prompt_cache_key"`
		Reasoning struct{ Effort string }
		Input     []struct {
			Type, Role      string
			CallID          string `json:"call_id"`
			Content, Output content
		}
	}
	_ = json.Unmarshal(body, &r)
	c := conversation{session: r.Session, model: r.Model, effort: r.Reasoning.Effort, side: !strings.Contains(string(body), "exec_command")}
	for _, item := range r.Input {
		switch {
		case item.Role == "assistant" || strings.HasSuffix(item.Type, "_call"):
			c.spoke()
		case strings.HasSuffix(item.Type, "_call_output"):
			c.callID, c.result = item.CallID, item.Output.String()
		case item.Role == "user":
			c.prompts = append(c.prompts, item.Content.String())
		}
	}
	return c
}

func (responses) item(s Step, id string) object {
	exec := func(tool, argument string) object {
		code := fmt.Sprintf("text(await tools.%s(%s))", tool, argument)
		return object{"type": "custom_tool_call", "call_id": id, "name": "exec", "input": code}
	}
	switch s.kind {
	case shell:
		return exec("exec_command", encode(object{"cmd": s.text, "yield_time_ms": 30000}))
	case write:
		lines := strings.ReplaceAll(strings.TrimSuffix(s.text, "\n"), "\n", "\n+")
		return exec("apply_patch", encode("*** Begin Patch\n*** Add File: "+s.name+"\n+"+lines+"\n*** End Patch"))
	case call:
		return exec("mcp__"+s.server+"__"+s.name, s.text)
	case ask:
		arguments := encode(object{"questions": []object{question(s, object{"id": "q"})}})
		return object{"type": "function_call", "call_id": id, "name": "request_user_input", "arguments": arguments}
	case plan:
		s.text = "<proposed_plan>\n" + s.text + "\n</proposed_plan>"
	default: // Said as text.
	}
	return object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": s.text}}}
}

func (a responses) answer(w http.ResponseWriter, _ conversation, s Step, id string) {
	usage := object{"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": TokensPerRequest}
	send(w,
		object{"type": "response.created", "response": object{"id": "resp_" + id}},
		object{"type": "response.output_item.done", "item": a.item(s, id)},
		object{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": usage}})
}

func (responses) refuse(w http.ResponseWriter, s Step) {
	failure := object{"type": "invalid_request_error", "message": s.text}
	if !s.resetAt.IsZero() {
		failure["type"], failure["resets_at"] = "usage_limit_reached", s.resetAt.Unix()
		w.Header().Set("x-codex-primary-used-percent", "100")
		w.Header().Set("x-codex-primary-window-minutes", "300")
		w.Header().Set("x-codex-primary-reset-at", strconv.FormatInt(s.resetAt.Unix(), 10))
	}
	sendJSON(w, s.status, object{"error": failure})
}
