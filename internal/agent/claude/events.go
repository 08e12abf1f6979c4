package claude

import (
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/spec"
)

// event is any line that Claude Code writes; Type says which fields it has.
type event struct {
	Type, Subtype string
	SessionID     string `json:"session_id"`
	// Parent is set on what a subagent does.
	Parent  string `json:"parent_tool_use_id"`
	Message message
	// Error is the kind of error that a message or a retry is about.
	Error     string
	Event     streamEvent
	RateLimit rateLimit `json:"rate_limit_info"`
	retry
	result

	RequestID string `json:"request_id"`
	Request   permission
	Response  struct {
		Subtype, Error string
		RequestID      string `json:"request_id"`
		Response       json.RawMessage
	}
}

type message struct {
	ID      string
	Content []block
	Usage   tokens
}

type block struct {
	Type, ID, Name, Text, Thinking string
	Input                          input
	ToolUseID                      string `json:"tool_use_id"`
	IsError                        bool   `json:"is_error"`
	Content                        json.RawMessage
}

// text reads a tool's result, which is a string or a list of blocks.
func (b block) text() string {
	var text string
	var parts []block
	stdio.Decode(b.Content, &text)
	stdio.Decode(b.Content, &parts)
	for _, part := range parts {
		text += part.Text
	}
	return text
}

type streamEvent struct {
	Type    string
	Message message
	Delta   struct{ Text, Thinking string }
	Usage   tokens
}

type tokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

func (t tokens) total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// progress is what has been seen of the current turn.
type progress struct {
	streaming string // the ID of the message whose chunks are arriving
	tokens    map[string]tokens
	usage     spec.Usage
	// errorKind and errorText are from the last message, if Claude Code wrote
	// it to report an error.
	errorKind, errorText string
}

func (s *session) handle(line []byte) {
	var e event
	stdio.Decode(line, &e)
	t := s.Current()
	switch e.Type {
	case "control_request":
		s.serve(t, e.RequestID, e.Request)
		return
	case "control_cancel_request":
		s.withdraw(e.RequestID)
		return
	case "control_response":
		var err error
		if e.Response.Subtype == "error" {
			err = errors.New(e.Response.Error)
		}
		s.calls.Answer(e.Response.RequestID, e.Response.Response, err)
		return
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	switch e.Type {
	case "system":
		s.system(t, e)
	case "stream_event":
		s.stream(t, e)
	case "assistant":
		s.assistant(t, e)
	case "user":
		for _, b := range e.Message.Content {
			if b.Type == "tool_result" {
				t.ToolEnded(b.ToolUseID, b.text(), b.IsError)
			}
		}
	case "tool_progress":
		t.Alive()
	case "rate_limit_event":
		s.limit = e.RateLimit
		if s.limit.IsUsingOverage && !t.AllowsOverage() {
			t.GiveUp(s.limit.overage())
		}
	case "result":
		s.finish(t, e)
	}
}

func (s *session) system(t *stdio.Collector, e event) {
	switch e.Subtype {
	case "init":
		if e.SessionID != "" {
			s.UpdateInfo(func(i *agent.Info) { i.ID = e.SessionID })
		}
	case "api_retry":
		e.report(t, e.Error)
	case "compact_boundary":
		t.Alive()
		t.Notice("the agent compacted its context")
	}
}

func (s *session) stream(t *stdio.Collector, e event) {
	if e.Event.Type == "ping" {
		return
	}
	t.Alive()
	if e.Parent != "" {
		return
	}
	switch e.Event.Type {
	case "message_start":
		s.turn.streaming = e.Event.Message.ID
		s.count(t, s.turn.streaming, e.Event.Message.Usage)
	case "content_block_delta":
		t.Say(s.turn.streaming, e.Event.Delta.Text)
		t.Think(s.turn.streaming, e.Event.Delta.Thinking)
	case "message_delta":
		s.count(t, s.turn.streaming, e.Event.Usage)
	}
}

func (s *session) assistant(t *stdio.Collector, e event) {
	m := e.Message
	if e.Parent == "" {
		s.turn.errorKind, s.turn.errorText = e.Error, ""
	}
	s.count(t, m.ID, m.Usage)
	whole := e.Parent == "" && (m.ID == "" || m.ID != s.turn.streaming)
	for _, b := range m.Content {
		switch {
		case e.Error != "":
			s.turn.errorText += b.Text
		case b.Type == "tool_use":
			t.ToolBegan(b.ID, title(b.Name, b.Input))
			s.Go(func() {
				s.control("get_session_cost", func(answer json.RawMessage, _ error) { s.costSoFar(t, answer) })
			})
		case whole:
			t.Say(m.ID, b.Text)
			t.Think(m.ID, b.Thinking)
		}
	}
}

// count adds up a message's tokens, which arrive in parts and more than once.
func (s *session) count(t *stdio.Collector, id string, now tokens) {
	if s.turn.tokens == nil {
		s.turn.tokens = map[string]tokens{}
	}
	was := s.turn.tokens[id]
	now = tokens{
		max(was.Input, now.Input), max(was.Output, now.Output), max(was.CacheRead, now.CacheRead), max(was.CacheWrite, now.CacheWrite),
	}
	s.turn.tokens[id] = now
	s.turn.usage.Tokens += now.total() - was.total()
	t.Spent(s.turn.usage)
}

// costSoFar lets a budget stop a turn that is still going. Until the turn ends,
// its cost is to be had only as the text of /cost.
func (s *session) costSoFar(t *stdio.Collector, answer json.RawMessage) {
	var report struct{ Text string }
	stdio.Decode(answer, &report)
	m := regexp.MustCompile(`cost: +\$([\d,]+\.\d+)`).FindStringSubmatch(report.Text)
	if m == nil || t != s.Current() {
		return
	}
	total, _ := strconv.ParseFloat(strings.ReplaceAll(m[1], ",", ""), 64)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn.usage.CostUSD = max(s.turn.usage.CostUSD, total-s.paid)
	t.Spent(s.turn.usage)
}
