package agenttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

type object = map[string]any

func encode(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// send writes server-sent events, each named for its type if it has one.
func send(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if name, ok := e["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(e))
	}
}

func sendJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, encode(body))
}

// content is a string, or a list of parts.
type content []part

type part struct {
	Type, Text string
	ToolUseID  string `json:"tool_use_id"`
	Content    content
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]part)(c))
}

func (c content) String() string {
	var texts []string
	for _, p := range c {
		texts = append(texts, p.Text)
	}
	return strings.Join(texts, "\n")
}
