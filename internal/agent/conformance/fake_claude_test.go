package conformance

import (
	"context"
	"encoding/json"
	"os"
	"strings"
)

func fakeClaude() {
	f := &fake{effort: os.Getenv("CLAUDE_CODE_EFFORT_LEVEL")}
	for _, arg := range os.Args {
		switch name, value, _ := strings.Cut(arg, "="); name {
		case "--model":
			f.model = value
		case "--resume":
			f.resume()
		case "--mcp-config":
			var config struct{ MCPServers struct{ Rondo server } }
			_ = json.Unmarshal([]byte(value), &config)
			f.use(config.MCPServers.Rondo)
		}
	}
	f.serve(func(line []byte) {
		var m struct {
			Type      string
			RequestID string `json:"request_id"`
			Request   struct{ Subtype string }
			Response  struct{ Response json.RawMessage }
			Message   struct{ Content string }
		}
		_ = json.Unmarshal(line, &m)
		switch m.Type {
		case "user":
			f.start(m.Message.Content, func(ctx context.Context) { f.claudeTurn(ctx, m.Message.Content) })
		case "control_response":
			f.answers <- m.Response.Response
		case "control_request":
			answer := object{}
			switch m.Request.Subtype {
			case "initialize":
				answer["commands"] = []object{{"name": "review"}}
				answer["models"] = []object{{"value": "default"}, {"value": "large", "supportedEffortLevels": []string{"low", "high"}}}
			case "get_usage":
				answer["session"] = object{"total_cost_usd": f.cost()}
			case "interrupt":
				f.interrupt()
			}
			f.send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": m.RequestID, "response": answer}})
		}
	})
}

func (f *fake) claudeTurn(ctx context.Context, prompt string) {
	message := func(role string, block object) object {
		return object{"type": role, "message": object{"content": []object{block}}}
	}
	o := f.think(ctx, prompt, func(a action) string {
		name, builtin := map[string]string{"write": "Write", "bash": "Bash", "question": "AskUserQuestion", "plan": "ExitPlanMode"}[a.name]
		if !builtin {
			name = "mcp__" + strings.Replace(a.name, "_", "__", 1)
		}
		input := json.RawMessage(strings.Replace(string(a.raw), "filePath", "file_path", 1))
		f.send(message("assistant", object{"type": "tool_use", "id": a.id, "name": name, "input": input}))
		var answer struct {
			Behavior     string
			Interrupt    bool
			UpdatedInput struct{ Answers json.RawMessage }
		}
		request := object{"subtype": "can_use_tool", "tool_name": name, "input": input}
		f.ask(object{"type": "control_request", "request_id": a.id, "request": request}, &answer)
		if answer.Interrupt {
			<-ctx.Done()
		}
		result := string(answer.UpdatedInput.Answers)
		if a.name != "question" && a.name != "plan" {
			result = f.do(ctx, a, answer.Behavior == "allow")
		}
		f.send(message("user", object{"type": "tool_result", "tool_use_id": a.id, "content": result}))
		return result
	})

	if o.resetAt != 0 {
		f.send(object{"type": "rate_limit_event", "rate_limit_info": object{"status": "rejected", "resetsAt": o.resetAt}})
	}
	said := message("assistant", object{"type": "text", "text": o.text})
	said["error"] = map[int]string{400: "unknown", 401: "authentication_failed", 404: "model_not_found", 429: "rate_limit"}[o.status]
	f.send(said)
	f.send(object{
		"type": "result", "subtype": "success", "is_error": o.status != 0, "result": o.text,
		"total_cost_usd": f.cost(), "usage": object{"input_tokens": o.tokens},
	})
}
