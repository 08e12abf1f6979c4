package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"
	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/proc"
)

// tap keeps a copy of all that passes.
type tap struct {
	mu   sync.Mutex
	seen bytes.Buffer
}

func (t *tap) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.seen.Write(p)
}

func (t *tap) messages() []rpc {
	t.mu.Lock()
	defer t.mu.Unlock()
	var all []rpc
	for line := range bytes.Lines(t.seen.Bytes()) {
		var m rpc
		if json.Unmarshal(line, &m) == nil {
			all = append(all, m)
		}
	}
	return all
}

type rpc struct {
	ID, Params, Result json.RawMessage
	Method             string
}

// launch checks, in every test, all that a driver sends against the protocol's
// own definition: the ACP SDK's types, and the schema that Codex generates.
func (r *rig) launch(c proc.Command) (*proc.Process, error) {
	p, err := agent.Unconfined(c)
	if err != nil || r.protocol != "acp" && (r.protocol != "codex" || !r.real) {
		return p, err
	}
	var sent, received tap
	p.Stdin = struct {
		io.Writer
		io.Closer
	}{io.MultiWriter(&sent, p.Stdin), p.Stdin}
	if r.protocol == "codex" {
		p.Stdout = io.NopCloser(io.TeeReader(p.Stdout, &received))
	}
	r.t.Cleanup(func() {
		if r.protocol == "acp" {
			r.checkACP(sent.messages())
		} else {
			r.checkCodex(sent.messages(), received.messages())
		}
	})
	return p, nil
}

func (r *rig) checkACP(sent []rpc) {
	for _, m := range sent {
		typed, known := map[string]any{
			"initialize": &acp.InitializeRequest{}, "session/new": &acp.NewSessionRequest{},
			"session/load": &acp.LoadSessionRequest{}, "session/resume": &acp.ResumeSessionRequest{},
			"session/list": &acp.ListSessionsRequest{}, "session/set_mode": &acp.SetSessionModeRequest{},
			"session/set_config_option": &acp.SetSessionConfigOptionRequest{},
			"session/prompt":            &acp.PromptRequest{}, "session/cancel": &acp.CancelNotification{},
			"": &acp.RequestPermissionResponse{},
		}[m.Method]
		body := append(m.Params, m.Result...) //nolint:gocritic // one of them is empty
		if m.Method == "session/set_model" || body == nil {
			continue // Gemini CLI's own, or an error
		}
		if !known {
			r.t.Fatalf("ACP has no method %s", m.Method)
		}
		// A field that ACP lacks is lost on the way, and one that it needs appears.
		check(r.t, json.Unmarshal(body, typed))
		again, err := json.Marshal(typed)
		check(r.t, err)
		if diff := cmp.Diff(filled(body), filled(again)); diff != "" {
			r.t.Errorf("%s differs from the schema:\n%s", m.Method, diff)
		}
	}
}

// filled decodes an object, less the defaults that the SDK adds or leaves out.
func filled(data []byte) map[string]any {
	var fields map[string]any
	_ = json.Unmarshal(data, &fields)
	delete(fields, "clientCapabilities")
	if list, ok := fields["mcpServers"].([]any); ok && len(list) == 0 && fields["sessionId"] != nil {
		delete(fields, "mcpServers")
	}
	return fields
}

var codexSchemas struct {
	sync.Once
	files    map[string][]byte
	resolved map[string]*jsonschema.Resolved
}

func (r *rig) codexSchema(name string) *jsonschema.Resolved {
	all := &codexSchemas
	all.Do(func() {
		dir := filepath.Join(r.home, "schema")
		args := []string{"codex", "app-server", "generate-json-schema", "--experimental", "--out", dir}
		_, err := proc.Run(context.Background(), proc.Command{Args: args, Dir: r.home, Env: r.options.Env}, io.Discard)
		check(r.t, err)
		all.files, all.resolved = map[string][]byte{}, map[string]*jsonschema.Resolved{}
		paths, _ := filepath.Glob(dir + "/*.json")
		for _, path := range paths {
			all.files[strings.TrimSuffix(filepath.Base(path), ".json")], _ = os.ReadFile(path)
		}
	})
	if all.resolved[name] == nil {
		var schema jsonschema.Schema
		check(r.t, json.Unmarshal(all.files[name], &schema))
		// Codex ignores a parameter that it does not know; here it is an error.
		for title, definition := range schema.Definitions {
			if strings.HasSuffix(title, "Params") && definition.Properties != nil && definition.OneOf == nil {
				definition.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
			}
		}
		resolved, err := schema.Resolve(nil)
		check(r.t, err)
		all.resolved[name] = resolved
	}
	return all.resolved[name]
}

func (r *rig) checkCodex(sent, received []rpc) {
	answers := map[string]string{}
	for _, m := range received {
		if m.Method != "" {
			answers[string(m.ID)] = map[string]string{
				"item/commandExecution/requestApproval": "CommandExecutionRequestApprovalResponse",
				"item/fileChange/requestApproval":       "FileChangeRequestApprovalResponse",
				"item/tool/requestUserInput":            "ToolRequestUserInputResponse",
				"mcpServer/elicitation/request":         "McpServerElicitationRequestResponse",
			}[m.Method]
		}
	}
	for _, m := range sent {
		schema, body := "ClientRequest", encode(object{"id": m.ID, "method": m.Method, "params": m.Params})
		if m.ID == nil {
			schema = "ClientNotification"
		} else if m.Method == "" {
			schema, body = answers[string(m.ID)], m.Result
		}
		if err := r.codexSchema(schema).Validate(filled(body)); err != nil {
			r.t.Errorf("%.300s is no %s: %.300v", body, schema, err)
		}
	}
}
