package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
)

// Error codes. The first is ACP's own, the second that of the adapters for
// Claude Code and Codex. Gemini CLI passes on HTTP statuses.
const (
	codeAuthRequired = -32000
	codeUsageLimit   = -32003
)

func (s *session) finish(t *stdio.Collector, result json.RawMessage, err error) {
	var end struct {
		StopReason string
		Usage      struct{ TotalTokens int64 }
	}
	stdio.Decode(result, &end)
	s.mu.Lock()
	defer s.mu.Unlock()
	t.Spent(s.usage(end.Usage.TotalTokens))

	switch refusal, refused := errors.AsType[*stdio.RPCError](err); {
	case refused:
		f := classify(refusal, t.Classify)
		if f.End == loop.EndUsageLimit {
			f.ResetAt = cmp.Or(f.ResetAt, s.turn.resetAt)
		}
		t.Finish(f)
	case s.turn.broken:
		t.Finish(agent.Fail(loop.EndFailed, "the agent failed: %s", cmp.Or(t.Reply(), "it did not say why")))
	case end.StopReason != "end_turn":
		t.Finish(agent.Fail(loop.EndFailed, "the reply was cut short: %s", cmp.Or(end.StopReason, "no reason was given")))
	default:
		t.Finish(nil)
	}
}

// classify reads an error's fields first, and then its text.
func classify(e *stdio.RPCError, byText func(string) *agent.Failure) *agent.Failure {
	var data struct {
		ErrorKind, Details string
		ResetsAt           time.Time
	}
	stdio.Decode(e.Data, &data)
	f := byText(strings.TrimSpace(e.Message + " " + data.Details))
	switch {
	case f.End == loop.EndBilling:
	case e.Code == codeAuthRequired || e.Code == http.StatusUnauthorized:
		f.End = loop.EndLogin
	case e.Code == codeUsageLimit || e.Code == http.StatusTooManyRequests || data.ErrorKind == "rate_limit":
		if !strings.Contains(f.Message, "not your usage limit") {
			f.End, f.ResetAt = loop.EndUsageLimit, cmp.Or(data.ResetsAt, agent.ResetTime(f.Message, time.Now()))
		}
	case data.ErrorKind == "server_error" || data.ErrorKind == "overloaded":
		f.End = loop.EndOutage
	case data.ErrorKind == "model_not_found":
		f.End = loop.EndUnavailable
	}
	return f
}

// logged reads the log of an agent that says nothing of its retries over ACP. The log has no HTTP status, but a request that
// fails a second time is one that the agent thought worth trying again.
func (s *session) logged(t *stdio.Collector, line string) {
	cause, ok := s.failedRequest(line)
	if !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn.failedRequests++
	if f := t.Classify(cause); f.End == loop.EndUsageLimit {
		t.GiveUp(f)
	} else if s.turn.failedRequests > 1 {
		t.Outage(cause)
	}
}
