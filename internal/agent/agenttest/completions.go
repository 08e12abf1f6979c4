package agenttest

import (
	"encoding/json"
	"io"
	"net/http"
)

// completions is OpenAI's chat completions API, with OpenCode's tools.
type completions struct{}

func (completions) read(req *http.Request, body []byte) conversation {
	var r struct {
		Model    string
		Effort   string `json:"reasoning_effort"`
		Tools    []struct{}
		Messages []struct {
			Role    string
			CallID  string `json:"tool_call_id"`
			Content content
		}
	}
	_ = json.Unmarshal(body, &r)
	c := conversation{session: req.Header.Get("X-Session-Affinity"), model: r.Model, effort: r.Effort, side: len(r.Tools) == 0}
	for _, m := range r.Messages {
		switch m.Role {
		case "assistant":
			c.spoke()
		case "tool":
			c.callID, c.result = m.CallID, m.Content.String()
		case "user":
			c.prompts = append(c.prompts, m.Content.String())
		}
	}
	return c
}

func (completions) tool(s Step) (name, arguments string) {
	switch s.kind {
	case shell:
		return "bash", encode(object{"command": s.text, "description": "Run a command"})
	case write:
		return "write", encode(object{"filePath": s.name, "content": s.text})
	case ask:
		return "question", encode(object{"questions": []object{question(s, object{})}})
	case plan:
		return "plan", encode(object{"plan": s.text})
	default:
		return s.server + "_" + s.name, s.text
	}
}

func (a completions) answer(w http.ResponseWriter, c conversation, s Step, id string) {
	delta, finish := object{"role": "assistant", "content": s.text}, "stop"
	if s.kind != say {
		name, arguments := a.tool(s)
		call := object{"index": 0, "id": id, "type": "function", "function": object{"name": name, "arguments": arguments}}
		delta, finish = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	send(w, object{
		"id": id, "object": "chat.completion.chunk", "model": c.model,
		"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens, "total_tokens": TokensPerRequest},
	})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func (completions) refuse(w http.ResponseWriter, s Step) { responses{}.refuse(w, s) }
