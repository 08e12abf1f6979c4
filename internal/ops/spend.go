package ops

import (
	"context"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/engine/budget"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
)

// Budget returns the ledger of today's spend, for turns that are not steps of a loop.
func (o *Ops) Budget() *budget.Ledger { return o.engine.Budget() }

const maxSpendDays = 366

// Spend returns what was spent on each of the last days, today last.
func (o *Ops) Spend(ctx context.Context, days int) ([]loop.DaySpend, error) {
	if days < 1 || days > maxSpendDays {
		return nil, fault.Invalid("days", "must be from 1 to %d", maxSpendDays)
	}
	now := time.Now()
	// Noon is on every day's clock, however the clocks change.
	start := time.Date(now.Year(), now.Month(), now.Day()+1-days, 12, 0, 0, 0, now.Location())
	spent, err := o.machine.Store.Spend(ctx, start)
	all := make([]loop.DaySpend, days)
	for i := range all {
		all[i].Day = start.AddDate(0, 0, i).Format(time.DateOnly)
		if j := slices.IndexFunc(spent, func(d loop.DaySpend) bool { return d.Day == all[i].Day }); j >= 0 {
			all[i] = spent[j]
		}
	}
	return all, err
}
