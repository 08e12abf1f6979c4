package conformance

import (
	"context"
	"encoding/json"
	"strings"
)

func fakeCodex() {
	f := &fake{}
	f.serve(func(line []byte) {
		var m rpc
		var p struct {
			Model, Effort string
			Input         [1]struct{ Text string }
			Config        struct {
				Servers struct{ Rondo server } `json:"mcp_servers"`
			}
		}
		_ = json.Unmarshal(line, &m)
		_ = json.Unmarshal(m.Params, &p)
		switch m.Method {
		case "":
			f.answers <- m.Result
		case "initialized":
		case "model/list":
			efforts := []object{{"reasoningEffort": "low"}, {"reasoningEffort": "high"}}
			f.reply(m.ID, object{"data": []object{{"model": "small", "isDefault": true}, {"model": "large", "supportedReasoningEfforts": efforts}}})
		case "skills/list":
			f.reply(m.ID, object{"data": []object{{"skills": []object{{"name": "review", "enabled": true}}}}})
		case "thread/resume":
			f.resume()
			fallthrough
		case "thread/start":
			f.model = p.Model
			f.use(p.Config.Servers.Rondo)
			f.reply(m.ID, object{"thread": object{"id": fakeSession}, "model": f.model})
		case "turn/start":
			f.effort = p.Effort
			f.reply(m.ID, object{"turn": object{"id": "turn"}})
			f.start(p.Input[0].Text, func(ctx context.Context) { f.codexTurn(ctx, p.Input[0].Text) })
		case "turn/interrupt":
			f.interrupt()
			fallthrough
		default:
			f.reply(m.ID, object{})
		}
	})
}

func (f *fake) codexTurn(ctx context.Context, prompt string) {
	notify := func(method, key string, value object) {
		f.notify(method, object{"threadId": fakeSession, "turnId": "turn", key: value})
	}
	thinking, stop := context.WithCancel(ctx)
	defer stop()
	o := f.think(thinking, prompt, func(a action) string {
		server, tool, _ := strings.Cut(a.name, "_")
		item, method := object{"type": "mcpToolCall", "server": server, "tool": tool}, "mcpServer/elicitation/request"
		switch a.name {
		case "write":
			item = object{"type": "fileChange", "changes": []object{{"path": a.FilePath, "diff": a.Content}}}
			method = "item/fileChange/requestApproval"
		case "bash":
			item, method = object{"type": "commandExecution", "command": a.Command}, "item/commandExecution/requestApproval"
		case "question":
			item, method = object{}, "item/tool/requestUserInput"
		case "plan":
			notify("item/completed", "item", object{"type": "plan", "id": a.id, "text": a.Plan})
			stop()
			return ""
		}
		item["id"] = a.id
		notify("item/started", "item", item)
		defer notify("item/completed", "item", item)
		var answer struct {
			Decision, Action string
			Answers          json.RawMessage
		}
		f.ask(object{"id": 0, "method": method, "params": object{
			"itemId": a.id, "command": a.Command, "questions": a.Questions, "serverName": server,
			"message": `Run tool "` + tool + `"?`, "_meta": object{"codex_approval_kind": "mcp_tool_call"},
		}}, &answer)
		if answer.Answers != nil {
			return string(answer.Answers)
		}
		return f.do(ctx, a, answer.Decision+answer.Action == "accept")
	})

	notify("thread/tokenUsage/updated", "tokenUsage", object{
		"last": object{"totalTokens": o.tokens}, "total": object{"totalTokens": f.requests},
	})
	turn := object{"id": "turn", "status": "completed"}
	switch {
	case ctx.Err() != nil:
		turn["status"] = "interrupted"
	case o.status != 0:
		notify("account/rateLimits/updated", "rateLimits", object{"primary": object{"usedPercent": 100, "resetsAt": o.resetAt}})
		turn["status"] = "failed"
		turn["error"] = object{"message": o.text, "codexErrorInfo": object{"httpConnectionFailed": object{"httpStatusCode": o.status}}}
	case o.text != "":
		notify("item/completed", "item", object{"type": "agentMessage", "id": "reply", "text": o.text})
	}
	notify("turn/completed", "turn", turn)
}
