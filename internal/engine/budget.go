package engine

import (
	"context"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// dayLeft returns what is left of the daily budget, if there is one.
func (e *Engine) dayLeft(now time.Time) *float64 {
	budget := e.settings().DailyBudget
	if budget == nil {
		return nil
	}
	days, err := e.Store.Spend(e.ctx, now)
	if err != nil {
		return new(0.0) // A budget that cannot be read must not become no budget.
	}
	left := *budget
	for _, day := range days {
		left -= day.CostUSD
	}
	return &left
}

// DayLeft returns what is left of today's budget, if there is one.
func (e *Engine) DayLeft() *float64 { return e.dayLeft(time.Now()) }

// budget is what a turn may spend under a loop's caps and the day's.
func (e *Engine) budget(spec loop.Spec, spent loop.Usage) loop.Usage {
	left, _ := spec.Left(spent)
	if day := e.DayLeft(); day != nil && (left.CostUSD == 0 || *day < left.CostUSD) {
		const cent = 0.01 // Zero would mean no limit.
		left.CostUSD = max(*day, cent)
	}
	return left
}

const maxSpendDays = 366

// Spend returns what was spent on each of the last days, today last.
func (e *Engine) Spend(ctx context.Context, days int) ([]loop.DaySpend, error) {
	if days < 1 || days > maxSpendDays {
		return nil, loop.Invalid("days", "must be from 1 to %d", maxSpendDays)
	}
	now := time.Now()
	// Noon is on every day's clock, however the clocks change.
	start := time.Date(now.Year(), now.Month(), now.Day()+1-days, 12, 0, 0, 0, now.Location())
	spent, err := e.Store.Spend(ctx, start)
	all := make([]loop.DaySpend, days)
	for i := range all {
		all[i].Day = start.AddDate(0, 0, i).Format(time.DateOnly)
		if j := slices.IndexFunc(spent, func(d loop.DaySpend) bool { return d.Day == all[i].Day }); j >= 0 {
			all[i] = spent[j]
		}
	}
	return all, err
}
