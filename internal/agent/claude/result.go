package claude

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// result is a turn's final event. Its subtype can be "success" after an error.
type result struct {
	IsError    bool `json:"is_error"`
	Result     string
	Errors     []string
	Status     int    `json:"api_error_status"`
	StopReason string `json:"stop_reason"`
	// Cost is that of the whole session, and Usage that of the turn.
	Cost  float64 `json:"total_cost_usd"`
	Usage tokens
	// Models counts the whole session's tokens. Unlike Usage it takes in those
	// of subagents and of compaction.
	Models map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
	} `json:"modelUsage"`
}

// spent returns the turn's share of a result's totals, and moves the session's on.
func (s *session) spent(r result) spec.Usage {
	usage := spec.Usage{Tokens: max(s.turn.usage.Tokens, r.Usage.total()), CostUSD: s.turn.usage.CostUSD}
	if r.IsError && r.Cost == 0 {
		return usage // After a crash the totals are zeros.
	}
	var total int64
	for _, m := range r.Models {
		total += m.InputTokens + m.OutputTokens + m.CacheReadInputTokens + m.CacheCreationInputTokens
	}
	if r.Cost < s.paid {
		s.paid, s.counted = 0, 0 // /clear starts the count again
	}
	// The first total after a resume holds an unknown share of earlier turns.
	if s.counted > 0 || s.options.Resume == "" {
		usage.Tokens = max(usage.Tokens, total-s.counted)
	}
	usage.CostUSD = r.Cost - s.paid
	s.paid = r.Cost
	s.counted = total
	return usage
}

func (s *session) finish(t *stdio.Collector, e event) {
	t.Spent(s.spent(e.result))
	switch {
	case e.IsError || strings.HasPrefix(e.Subtype, "error"):
		t.Finish(s.failure(t, e))
	case e.StopReason == "max_tokens" || e.StopReason == "refusal":
		t.Finish(agent.Fail(loop.EndFailed, "the reply was cut short: %s", e.StopReason))
	default:
		if t.Reply() == "" {
			t.Say("", e.Result)
		}
		t.Finish(nil)
	}
}

var loginErrors = []string{"authentication_failed", "oauth_org_not_allowed", "verification_required", "cloud_credential_error"}

func (s *session) failure(t *stdio.Collector, e event) *agent.Failure {
	text := cmp.Or(s.turn.errorText, strings.Join(e.Errors, "\n"))
	// The result can repeat the model's last words, which are never classified.
	if text == "" && (strings.TrimSpace(e.Result) != t.Reply() || agent.IsRefusal(e.Result, nil)) {
		text = e.Result
	}
	f := t.Classify(text)
	f.Message = cmp.Or(f.Message, e.Result, "claude failed: "+e.Subtype)
	kind := s.turn.errorKind
	throttled := kind == "rate_limit" || e.Status == http.StatusTooManyRequests
	refused := s.limit.Status == "rejected" && !s.limit.IsUsingOverage

	switch {
	case kind == "billing_error" || kind == "account_on_hold" || f.End == loop.EndBilling:
		f.End = loop.EndBilling
	case slices.Contains(loginErrors, kind) || e.Status == http.StatusUnauthorized:
		f.End = loop.EndLogin
	case kind == "model_not_found":
		var choices []string
		for _, m := range s.Info().Models {
			choices = append(choices, m.ID)
		}
		return agent.Unavailable("model", cmp.Or(s.options.Profile.Model, "default"), choices)
	case refused && (throttled || kind == ""):
		f.End, f.ResetAt = loop.EndUsageLimit, cmp.Or(s.limit.resetAt(), f.ResetAt)
	case throttled && !strings.Contains(text, "not your usage limit"):
		f.End = loop.EndUsageLimit
	case kind == "server_error" || kind == "overloaded" || agent.IsOutage(e.Status):
		f.End = loop.EndOutage
	}
	return f
}

// rateLimit is the state of a subscription. Only "rejected" is a refusal.
type rateLimit struct {
	Status         string
	ResetsAt       int64
	IsUsingOverage bool
}

func (l rateLimit) resetAt() time.Time {
	if l.ResetsAt == 0 {
		return time.Time{}
	}
	return time.Unix(l.ResetsAt, 0)
}

func (l rateLimit) overage() *agent.Failure {
	f := agent.Fail(loop.EndUsageLimit,
		"the subscription is used up, and more would be billed as extra usage; set allow_overage in config.yaml to pay for it")
	f.ResetAt = l.resetAt()
	return f
}

// retry announces that a model request will be sent again.
type retry struct {
	Attempt     int
	MaxRetries  int     `json:"max_retries"`
	DelayMillis float64 `json:"retry_delay_ms"`
	ErrorStatus int     `json:"error_status"`
}

// longestRetry is the longest wait for a rate limit that is left to the agent.
const longestRetry = 2 * time.Minute

func (r retry) report(t *stdio.Collector, kind string) {
	t.Notice(fmt.Sprintf("retry %d of %d: %s", r.Attempt, r.MaxRetries, kind))
	delay := time.Duration(r.DelayMillis) * time.Millisecond
	switch {
	// The first refusal may be of a token that is then refreshed.
	case r.ErrorStatus == http.StatusUnauthorized && r.Attempt > 1:
		t.GiveUp(agent.Fail(loop.EndLogin, "the service refused claude's key or login (401)"))
	case r.ErrorStatus == http.StatusTooManyRequests && delay > longestRetry:
		t.GiveUp(&agent.Failure{End: loop.EndUsageLimit, Message: "claude met a rate limit", ResetAt: time.Now().Add(delay)})
	case agent.IsOutage(r.ErrorStatus):
		t.Outage(fmt.Sprintf("it answered claude with %d (%s)", r.ErrorStatus, kind))
	case r.ErrorStatus == 0:
		t.Outage("claude got no answer from it")
	}
}
