package codex

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
)

type turnError struct {
	Message, AdditionalDetails string
	// CodexErrorInfo is a name, or an object whose one key is the name.
	CodexErrorInfo json.RawMessage
}

func (e turnError) kind() (name string, status int) {
	var detailed map[string]struct{ HTTPStatusCode int }
	stdio.Decode(e.CodexErrorInfo, &name)
	stdio.Decode(e.CodexErrorInfo, &detailed)
	for key, detail := range detailed {
		name, status = key, detail.HTTPStatusCode
	}
	return name, status
}

func (e turnError) unauthorized() bool {
	name, status := e.kind()
	return name == "unauthorized" || status == http.StatusUnauthorized || strings.Contains(e.AdditionalDetails, agent.NoRenewal)
}

// outage reports whether the service failed. An error of the connection has no status.
func (e turnError) outage() bool {
	switch name, status := e.kind(); name {
	case "internalServerError", "serverOverloaded":
		return true
	case "httpConnectionFailed", "responseStreamConnectionFailed", "responseStreamDisconnected", "responseTooManyFailedAttempts":
		return status == 0 || agent.IsOutage(status)
	}
	return false
}

type rateLimits struct {
	Primary, Secondary struct {
		UsedPercent float64
		ResetsAt    int64
	}
}

// resetAt is when every window that is used up has started again.
func (l rateLimits) resetAt() time.Time {
	var at int64
	if l.Primary.UsedPercent >= 100 {
		at = l.Primary.ResetsAt
	}
	if l.Secondary.UsedPercent >= 100 {
		at = max(at, l.Secondary.ResetsAt)
	}
	if at <= time.Now().Unix() {
		return time.Time{}
	}
	return time.Unix(at, 0)
}

func (s *session) retrying(t *stdio.Collector, e turnError) {
	t.Notice(strings.TrimSpace(e.Message + " " + e.AdditionalDetails))
	if !e.unauthorized() {
		if e.outage() {
			t.Outage(cmp.Or(e.AdditionalDetails, e.Message))
		}
		return
	}
	// The first refusal may be of a token that is then refreshed.
	s.turn.refusals++
	if s.turn.refusals > 1 {
		t.GiveUp(agent.Fail(loop.EndLogin, "the service refused codex's key or login (401)"))
	}
}

func (s *session) finish(t *stdio.Collector, status string, e turnError) {
	switch plan, question := s.turn.plan, s.turn.lateQuestion; {
	case status == "interrupted":
		// An interrupt leaves the running command alive.
		s.Go(func() {
			s.rpc.Send("thread/backgroundTerminals/clean", stdio.Object{"threadId": s.Info().ID}, func(json.RawMessage, error) {
				t.Finish(agent.Fail(loop.EndFailed, "codex broke off the turn"))
			})
		})
	case status != "completed":
		t.Finish(s.failure(t, e))
	case s.planning && plan != "":
		s.turn.plan = ""
		s.Go(func() { s.followUp(t, agent.Request{Kind: agent.Plan, Title: "Approve the plan", Text: plan}) })
	case question != nil:
		s.turn.lateQuestion = nil
		s.Go(func() { s.followUp(t, *question) })
	default:
		t.Finish(nil)
	}
}

// followUp asks what Codex ended its turn to have answered. An answer goes back
// as another of Codex's turns, within the same one of ours.
func (s *session) followUp(t *stdio.Collector, r agent.Request) {
	answer := t.Ask(r)
	if answer.Allow && r.Kind == agent.Plan {
		s.mu.Lock()
		s.planning = false
		s.mu.Unlock()
		answer.Text = strings.TrimSpace("Implement the plan. " + answer.Text)
	}
	if answer.Text == "" {
		t.Finish(nil)
		return
	}
	s.prompt(t, answer.Text)
}

func (s *session) failure(t *stdio.Collector, e turnError) *agent.Failure {
	f := t.Classify(cmp.Or(e.Message, "codex failed, and did not say why"))
	name, status := e.kind()
	switch {
	// Spent credits come under the name of a usage limit too.
	case strings.HasSuffix(name, "SpendLimitExceeded") || f.End == loop.EndBilling:
		f.End = loop.EndBilling
	case e.unauthorized():
		f.End = loop.EndLogin
	case name == "modelNotFound":
		var choices []string
		for _, m := range s.Info().Models {
			if m.ID != s.model {
				choices = append(choices, m.ID)
			}
		}
		return agent.Unavailable("model", s.model, choices)
	case name == "usageLimitExceeded" || name == "rateLimitExceeded" || status == http.StatusTooManyRequests:
		f.End, f.ResetAt = loop.EndUsageLimit, cmp.Or(s.limits.resetAt(), agent.ResetTime(f.Message, time.Now()))
	case e.outage() && f.End == loop.EndFailed:
		f.End = loop.EndOutage
	}
	return f
}
