package acp

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// update is a session/update; SessionUpdate says which fields it has.
type update struct {
	SessionUpdate, MessageID string
	toolCall
	AvailableCommands []struct{ Name, Description string }
	Cost              struct {
		Amount   float64
		Currency string
	}
}

// toolCall is a tool call, or the fields of one that changed.
type toolCall struct {
	ToolCallID, Title, Kind, Status string
	// Content is a list for a tool call, and one block for a message chunk.
	Content   json.RawMessage
	Locations []struct{ Path string }
	RawInput  json.RawMessage
	RawOutput struct{ Metadata struct{ OutputPath string } }
	Meta      struct {
		Retry  bool
		Codex  struct{ ThreadStatus struct{ Type string } }
		Gemini struct {
			MCP struct {
				Server string `json:"server_name"`
				Tool   string `json:"tool_name"`
			}
		} `json:"gemini-cli"`
	} `json:"_meta"`
}

type input struct{ Command, Plan, Server, Tool string }

func (c toolCall) input() (in input) {
	stdio.Decode(c.RawInput, &in)
	return in
}

// contents returns a call's text and diffs, and the files that those name.
func (c toolCall) contents() (text string, paths []string) {
	var parts []struct {
		Path, OldText, NewText string
		Content                struct{ Text string }
	}
	stdio.Decode(c.Content, &parts)
	for _, part := range parts {
		text, paths = text+part.Content.Text+stdio.Change(part.OldText, part.NewText), append(paths, part.Path)
	}
	return text, paths
}

// over lays a change over what was known of a call. "other" says nothing new.
func (c toolCall) over(known toolCall) toolCall {
	c.Title, c.Status = cmp.Or(c.Title, known.Title), cmp.Or(c.Status, known.Status)
	if c.input() == (input{}) && known.input() != (input{}) {
		c.RawInput = known.RawInput
	}
	if c.Kind == "" || c.Kind == "other" {
		c.Kind = known.Kind
	}
	if len(c.Locations) == 0 {
		c.Locations = known.Locations
	}
	return c
}

// progress is what has been seen of the current turn.
type progress struct {
	// paid is what the session had cost before it.
	paid    float64
	calls   map[string]toolCall
	resetAt time.Time
	// failedRequests counts the model requests that have failed since the agent last said or did anything.
	failedRequests int
	// broken is set when Codex's adapter has failed, and will say "end_turn".
	broken bool
}

func (s *session) notified(method string, params json.RawMessage) {
	var n struct {
		Update update
		Pools  []struct {
			Meters []struct {
				Status   string
				ResetsAt time.Time
			}
		}
	}
	stdio.Decode(params, &n)
	s.mu.Lock()
	defer s.mu.Unlock()
	if method == "session/update" {
		s.updated(s.Current(), n.Update)
	}
	// The adapters of Claude Code and Codex send these in quota/status_update.
	for _, pool := range n.Pools {
		for _, meter := range pool.Meters {
			if meter.Status == "exceeded" && meter.ResetsAt.After(s.turn.resetAt) {
				s.turn.resetAt = meter.ResetsAt
			}
		}
	}
}

func (s *session) updated(t *stdio.Collector, u update) {
	var chunk struct{ Text string }
	stdio.Decode(u.Content, &chunk)
	if chunk.Text != "" || u.ToolCallID != "" {
		s.turn.failedRequests = 0
	}
	switch u.SessionUpdate {
	case "agent_message_chunk":
		// Gemini CLI announces its modes and retries as if the model did.
		if !strings.HasPrefix(chunk.Text, "[MODE_UPDATE] ") {
			t.Say(u.MessageID, chunk.Text)
		}
	case "agent_thought_chunk":
		if u.Meta.Retry || strings.HasPrefix(chunk.Text, "[Retry ") {
			retrying(t, chunk.Text)
		} else {
			t.Think(u.MessageID, chunk.Text)
		}
	case "tool_call", "tool_call_update":
		s.called(t, u)
	case "plan":
		t.Alive()
	case "available_commands_update":
		var commands []agent.Command
		for _, c := range u.AvailableCommands {
			commands = append(commands, agent.Command{Name: "/" + c.Name, About: c.Description})
		}
		s.UpdateInfo(func(i *agent.Info) { i.Commands = commands })
		s.noteListed()
	case "usage_update":
		if u.Cost.Currency == "USD" {
			s.cost = u.Cost.Amount
			if !s.costKnown {
				// This turn's share cannot be told from that of the earlier ones.
				s.turn.paid, s.costKnown = s.cost, true
			}
			t.Spent(s.usage(0))
		}
	case "session_info_update":
		s.turn.broken = s.turn.broken || u.Meta.Codex.ThreadStatus.Type == "systemError"
	}
}

var retryWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[Retry [\d/]+\] |\.? Retrying in .*$`) })

func retrying(t *stdio.Collector, notice string) {
	t.Notice(notice)
	if f := t.Classify(retryWords().ReplaceAllString(notice, "")); f.End == loop.EndOutage {
		t.Outage(f.Message)
	}
}

func (s *session) usage(tokens int64) spec.Usage {
	return spec.Usage{Tokens: tokens, CostUSD: max(0, s.cost-s.turn.paid)}
}

func (s *session) called(t *stdio.Collector, u update) {
	if path := u.RawOutput.Metadata.OutputPath; path != "" {
		s.outputFiles = append(s.outputFiles, path)
	}
	known, open := s.turn.calls[u.ToolCallID]
	if s.turn.calls == nil || !open && u.SessionUpdate == "tool_call_update" {
		return
	}
	t.Alive()
	call := u.over(known)
	// A call whose input is still to come has a placeholder for its title. Some
	// agents leave a call pending all the time that it runs.
	if call.Status != "pending" || string(u.RawInput) != "{}" && !s.announcesRun {
		t.ToolBegan(call.ToolCallID, call.Title)
	}
	if call.Status == "completed" || call.Status == "failed" {
		text, _ := call.contents()
		t.ToolEnded(call.ToolCallID, text, call.Status == "failed")
		delete(s.turn.calls, call.ToolCallID)
		return
	}
	if call.Status != "pending" {
		call.Content = nil // Only a request for permission would still want it.
	}
	s.turn.calls[call.ToolCallID] = call
}
