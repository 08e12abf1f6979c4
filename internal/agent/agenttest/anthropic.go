package agenttest

import (
	"encoding/json"
	"net/http"
	"strconv"
)

// anthropic is the Messages API, with Claude Code's tools.
type anthropic struct{}

func (anthropic) read(_ *http.Request, body []byte) conversation {
	var r struct {
		Model    string
		Stream   bool
		Tools    []struct{}
		Metadata struct {
			UserID string `json:"user_id"`
		}
		Output   struct{ Effort string } `json:"output_config"`
		Messages []struct {
			Role    string
			Content content
		}
	}
	_ = json.Unmarshal(body, &r)
	c := conversation{session: r.Metadata.UserID, model: r.Model, effort: r.Output.Effort, side: len(r.Tools) == 0, stream: r.Stream}
	for _, m := range r.Messages {
		if m.Role == "assistant" {
			c.spoke()
		}
		for _, p := range m.Content {
			if p.Type == "tool_result" {
				c.callID, c.result = p.ToolUseID, p.Content.String()
			} else if m.Role == "user" {
				c.prompts = append(c.prompts, p.Text)
			}
		}
	}
	return c
}

func (anthropic) tool(s Step) (name, input string) {
	switch s.kind {
	case shell:
		return "Bash", encode(object{"command": s.text})
	case write:
		return "Write", encode(object{"file_path": s.name, "content": s.text})
	case ask:
		return "AskUserQuestion", encode(object{"questions": []object{question(s, object{"multiSelect": false})}})
	case plan:
		return "ExitPlanMode", "{}"
	default:
		return "mcp__" + s.server + "__" + s.name, s.text
	}
}

// question adds what the question tools have in common.
func question(s Step, q object) object {
	var options []object
	for _, choice := range s.choices {
		options = append(options, object{"label": choice, "description": choice})
	}
	q["question"], q["header"], q["options"] = s.text, "Question", options
	return q
}

func (a anthropic) answer(w http.ResponseWriter, c conversation, s Step, id string) {
	usage := object{"input_tokens": inputTokens, "output_tokens": outputTokens}
	message := object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": c.model, "content": []object{}, "usage": usage}
	events, stop := []object{{"type": "message_start", "message": message}}, "end_turn"
	var blocks []object
	add := func(start, delta, whole object) {
		events = append(events,
			object{"type": "content_block_start", "index": len(blocks), "content_block": start},
			object{"type": "content_block_delta", "index": len(blocks), "delta": delta},
			object{"type": "content_block_stop", "index": len(blocks)})
		blocks = append(blocks, whole)
	}
	if s.kind == say || s.kind == plan {
		add(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": s.text}, object{"type": "text", "text": s.text})
	}
	if s.kind != say {
		name, input := a.tool(s)
		stop = "tool_use"
		use := func(input string) object {
			return object{"type": "tool_use", "id": "toolu_" + id, "name": name, "input": json.RawMessage(input)}
		}
		add(use("{}"), object{"type": "input_json_delta", "partial_json": input}, use(input))
	}
	if !c.stream {
		message["content"], message["stop_reason"] = blocks, stop
		sendJSON(w, http.StatusOK, message)
		return
	}
	events = append(events, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage})
	send(w, append(events, object{"type": "message_stop"})...)
}

func (anthropic) refuse(w http.ResponseWriter, s Step) {
	if !s.resetAt.IsZero() {
		reset := strconv.FormatInt(s.resetAt.Unix(), 10)
		for name, value := range map[string]string{
			"status": "rejected", "reset": reset, "representative-claim": "five_hour",
			"5h-status": "rejected", "5h-reset": reset, "5h-utilization": "1",
		} {
			w.Header().Set("anthropic-ratelimit-unified-"+name, value)
		}
	}
	kind, ok := map[int]string{401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error"}[s.status]
	if !ok {
		kind = "invalid_request_error"
	}
	sendJSON(w, s.status, object{"type": "error", "error": object{"type": kind, "message": s.text}})
}
