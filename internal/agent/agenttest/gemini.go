package agenttest

import (
	"encoding/json"
	"net/http"
	"strings"
)

// gemini is the Gemini API, with Gemini CLI's tools. Its requests name no
// session, so a turn that starts with a refusal is refused again whenever the
// same prompt comes from the same folder.
type gemini struct{}

func (gemini) read(req *http.Request, body []byte) conversation {
	var r struct {
		Tools    []struct{}
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *struct {
					ID       string
					Response struct{ Output, Error string }
				}
			}
		}
	}
	_ = json.Unmarshal(body, &r)
	model, method, _ := strings.Cut(req.PathValue("call"), ":")
	c := conversation{model: model, side: len(r.Tools) == 0, stream: method == "streamGenerateContent"}
	for _, m := range r.Contents {
		if m.Role == "model" {
			c.spoke()
			continue
		}
		for _, p := range m.Parts {
			if f := p.FunctionResponse; f != nil {
				c.callID, c.result = f.ID, f.Response.Output+f.Response.Error
			} else {
				c.prompts = append(c.prompts, p.Text)
			}
		}
	}
	return c
}

func (gemini) answer(w http.ResponseWriter, c conversation, s Step, id string) {
	function := func(name string, args any) object {
		return object{"functionCall": object{"id": id, "name": name, "args": args}}
	}
	part := object{"text": s.text}
	switch s.kind {
	case shell:
		part = function("run_shell_command", object{"command": s.text})
	case write:
		part = function("write_file", object{"file_path": s.name, "content": s.text})
	case call:
		part = function("mcp_"+s.server+"_"+s.name, json.RawMessage(s.text))
	default: // Said as text.
	}
	reply := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": inputTokens, "candidatesTokenCount": outputTokens, "totalTokenCount": TokensPerRequest},
	}
	if c.stream {
		send(w, reply)
	} else {
		sendJSON(w, http.StatusOK, reply)
	}
}

func (gemini) refuse(w http.ResponseWriter, s Step) {
	failure := object{"code": s.status, "message": s.text}
	if !s.resetAt.IsZero() {
		failure["status"], failure["details"] = "RESOURCE_EXHAUSTED", []object{{
			"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": "RequestsPerDay"}},
		}}
	}
	sendJSON(w, s.status, object{"error": failure})
}
