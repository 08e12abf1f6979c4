package spec

import (
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/text"
)

// Usage is what agent turns cost.
type Usage struct {
	Tokens  int64   `json:"tokens,omitempty"`
	CostUSD float64 `json:"cost_usd,omitempty"`
}

// Plus adds two usages.
func (u Usage) Plus(v Usage) Usage { return Usage{u.Tokens + v.Tokens, u.CostUSD + v.CostUSD} }

// Minus returns what was spent since an earlier usage.
func (u Usage) Minus(v Usage) Usage { return Usage{u.Tokens - v.Tokens, u.CostUSD - v.CostUSD} }

// Share returns one of n equal parts. Of less than nothing that is nothing, and of any tokens at least one.
func (u Usage) Share(n int) Usage {
	return Usage{max(u.Tokens/int64(n), min(u.Tokens, 1), 0), max(u.CostUSD/float64(n), 0)}
}

// Words gives what was spent, less what the agent did not report.
func (u Usage) Words() string {
	var parts []string
	switch t := float64(u.Tokens); {
	case t >= 1e6:
		parts = append(parts, fmt.Sprintf("%.1fM tokens", t/1e6))
	case t >= 1e3:
		parts = append(parts, fmt.Sprintf("%.1fk tokens", t/1e3))
	case t > 0:
		parts = append(parts, text.Count(int(u.Tokens), "token"))
	}
	if u.CostUSD > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", u.CostUSD))
	}
	return strings.Join(parts, " · ")
}

// Left returns what may still be spent under the spec's caps, and whether
// anything may. A zero field has no cap.
func (s Spec) Left(spent Usage) (left Usage, ok bool) {
	ok = true
	if s.MaxCost != nil {
		left.CostUSD = *s.MaxCost - spent.CostUSD
		ok = left.CostUSD > 0
	}
	if s.MaxTokens != nil {
		left.Tokens = *s.MaxTokens - spent.Tokens
		ok = ok && left.Tokens > 0
	}
	return left, ok
}
