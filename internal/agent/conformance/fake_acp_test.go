package conformance

import (
	"context"
	"encoding/json"
	"os"
	"strings"
)

func fakeACP() {
	f := &fake{model: "small"}
	f.serve(func(line []byte) {
		var m rpc
		var p struct {
			ConfigID, Value string
			Prompt          [1]struct{ Text string }
			MCPServers      [1]struct {
				Command string
				Args    []string
				Env     [1]struct{ Name, Value string }
			}
		}
		_ = json.Unmarshal(line, &m)
		_ = json.Unmarshal(m.Params, &p)
		switch m.Method {
		case "":
			f.answers <- m.Result
		case "initialize":
			f.reply(m.ID, object{"protocolVersion": 1, "agentCapabilities": object{"loadSession": true}})
		case "session/load":
			f.resume()
			f.update("agent_message_chunk", object{"content": object{"text": "said long ago"}})
			fallthrough
		case "session/new":
			s := p.MCPServers[0]
			f.use(server{s.Command, s.Args, map[string]string{s.Env[0].Name: s.Env[0].Value}})
			f.update("available_commands_update", object{"availableCommands": []object{{"name": "review"}}})
			f.reply(m.ID, f.offer())
		case "session/set_config_option":
			*map[string]*string{"m": &f.model, "e": &f.effort}[p.ConfigID] = p.Value
			f.reply(m.ID, f.offer())
		case "session/prompt":
			os.Setenv("ID", string(m.ID))
			f.start(p.Prompt[0].Text, func(ctx context.Context) { f.acpTurn(ctx, m.ID, p.Prompt[0].Text) })
		case "session/cancel":
			f.interrupt()
		}
	})
}

func (f *fake) update(kind string, update object) {
	update["sessionUpdate"] = kind
	f.notify("session/update", object{"sessionId": fakeSession, "update": update})
}

// offer has its models in a group, and efforts for one of them only.
func (f *fake) offer() object {
	group := object{"group": "all", "options": []object{{"value": "small"}, {"value": "large"}}}
	options := []object{{"id": "m", "category": "model", "currentValue": f.model, "options": []object{group}}}
	if f.model == "large" {
		options = append(options, object{"id": "e", "category": "thought_level", "options": []object{{"value": "low"}, {"value": "high"}}})
	}
	return object{"sessionId": fakeSession, "configOptions": options}
}

func (f *fake) acpTurn(ctx context.Context, id json.RawMessage, prompt string) {
	o := f.think(ctx, prompt, func(a action) string {
		call := object{"kind": "other", "title": "mcp__" + strings.Replace(a.name, "_", "__", 1)}
		switch a.name {
		case "write":
			call = object{"kind": "edit", "title": "Write", "locations": []object{{"path": a.FilePath}}}
			call["content"] = []object{{"type": "diff", "path": a.FilePath, "newText": a.Content}}
		case "bash":
			call = object{"kind": "execute", "title": a.Command}
		}
		call["toolCallId"], call["status"] = a.id, "pending"
		f.update("tool_call", call)
		defer f.update("tool_call_update", object{"toolCallId": a.id, "status": "completed"})
		var answer struct{ Outcome struct{ OptionID string } }
		f.ask(object{"id": a.id, "method": "session/request_permission", "params": object{
			"toolCall": object{"toolCallId": a.id},
			"options": []object{
				{"optionId": "ever", "kind": "allow_always"}, {"optionId": "yes", "kind": "allow_once"}, {"optionId": "no", "kind": "reject_once"},
			},
		}}, &answer)
		return f.do(ctx, a, answer.Outcome.OptionID == "yes")
	})
	if o.status != 0 {
		f.send(object{"id": id, "error": object{"code": o.status, "message": o.text}})
		return
	}
	f.update("agent_message_chunk", object{"content": object{"text": o.text}})
	f.update("usage_update", object{"cost": object{"amount": f.cost(), "currency": "USD"}})
	// Also after a cancel, as some agents do.
	f.reply(id, object{"stopReason": "end_turn", "usage": object{"totalTokens": o.tokens}})
}
