package budget

import (
	"fmt"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// meter is one of the two things that a day's spend is measured in.
type meter struct {
	// unit, setting and flag name it, its daily limit and a loop's own cap for the person.
	unit, setting, flag string
	// assumedJump is set aside for a turn whose agent has not reported yet today.
	assumedJump float64

	of         func(spec.Usage) float64
	set        func(*spec.Usage, float64)
	reportedBy func(registry.Agent) bool
}

var (
	dollars = &meter{
		unit:        "cost",
		setting:     "daily_budget",
		flag:        "--max-cost",
		assumedJump: 10,
		of:          func(u spec.Usage) float64 { return u.CostUSD },
		set:         func(u *spec.Usage, n float64) { u.CostUSD = n },
		reportedBy:  func(a registry.Agent) bool { return a.ReportsCost },
	}
	tokens = &meter{
		unit:        "tokens",
		setting:     "daily_tokens",
		flag:        "--max-tokens",
		assumedJump: 5e6,
		of:          func(u spec.Usage) float64 { return float64(u.Tokens) },
		set:         func(u *spec.Usage, n float64) { u.Tokens = int64(n) },
		reportedBy:  func(a registry.Agent) bool { return a.ReportsTokens },
	}
	meters = []*meter{dollars, tokens}
)

func (m *meter) words(n float64) string {
	var u spec.Usage
	m.set(&u, n)
	return u.Words()
}

// limit is a daily limit that is set.
type limit struct {
	*meter
	amount float64
}

func limits(c config.Config) (set []limit) {
	if c.DailyBudget != nil {
		set = append(set, limit{dollars, *c.DailyBudget})
	}
	if c.DailyTokens != nil {
		set = append(set, limit{tokens, float64(*c.DailyTokens)})
	}
	return set
}

// RequireCap refuses an agent that the daily limit cannot hold, because it reports
// only the other measure, unless the loop caps that. A zero field of caps is no cap.
func RequireCap(c config.Config, a registry.Agent, caps spec.Usage) error {
	return requireCap(c, a.Name, caps, func(m *meter) bool { return m.reportedBy(a) })
}

func requireCap(c config.Config, agent string, caps spec.Usage, reports func(*meter) bool) error {
	set := limits(c)
	if len(set) != 1 || reports(set[0].meter) {
		return nil
	}
	for _, other := range meters {
		if reports(other) && other.of(caps) == 0 {
			return fault.Refused("%s reports no %s, so %s cannot hold it; set %s in config.yaml, or give the loop %s",
				text.Clip(agent, 40), set[0].unit, set[0].setting, other.setting, other.flag)
		}
	}
	return nil
}

// Uncounted returns a warning if there is a daily limit and an agent reports nothing to count, and otherwise "".
func Uncounted(c config.Config, a registry.Agent) string {
	set := limits(c)
	if len(set) == 0 || a.ReportsCost || a.ReportsTokens {
		return ""
	}
	return fmt.Sprintf("%s reports no cost or tokens, so what it spends is not counted toward %s.", text.Clip(a.Name, 40), set[0].setting)
}
