package engine

import (
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// dayLeft returns what is left of the daily budget, if there is one.
func (e *Engine) dayLeft(now time.Time) *float64 {
	budget := e.machine.Settings().DailyBudget
	if budget == nil {
		return nil
	}
	days, err := e.machine.Store.Spend(e.ctx, now)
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

// withinDay lowers a turn's budget to what is left of the day's.
func (e *Engine) withinDay(left loop.Usage) loop.Usage {
	if day := e.DayLeft(); day != nil && (left.CostUSD == 0 || *day < left.CostUSD) {
		const cent = 0.01 // Zero would mean no limit.
		left.CostUSD = max(*day, cent)
	}
	return left
}
