package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// Limits returns when each agent's usage limit lifts.
func (s *Store) Limits(ctx context.Context) (map[string]time.Time, error) {
	limits := map[string]time.Time{}
	_, err := collect(ctx, s, func(rows *sql.Rows, agent *string) error {
		var until int64
		err := rows.Scan(agent, &until)
		limits[*agent] = time.UnixMilli(until)
		return err
	}, "SELECT agent, until FROM usage_limits")
	return limits, err
}

// PutLimit records when an agent's usage limit lifts.
func (t *Tx) PutLimit(agent string, until time.Time) {
	t.exec("INSERT OR REPLACE INTO usage_limits (agent, until) VALUES (?, ?)", agent, until.UnixMilli())
}

// AddSpend adds to the total of the day that holds a time.
func (t *Tx) AddSpend(at time.Time, u spec.Usage) {
	t.exec(`INSERT INTO spend (day, cost_usd, tokens) VALUES (?, ?, ?) ON CONFLICT (day)
		DO UPDATE SET cost_usd = cost_usd + excluded.cost_usd, tokens = tokens + excluded.tokens`, at.Format(time.DateOnly), u.CostUSD, u.Tokens)
}

// Spend returns the total of each day on which there was any, from the day
// that holds a time.
func (s *Store) Spend(ctx context.Context, since time.Time) ([]loop.DaySpend, error) {
	return collect(ctx, s, func(rows *sql.Rows, d *loop.DaySpend) error { return rows.Scan(&d.Day, &d.CostUSD, &d.Tokens) },
		"SELECT day, cost_usd, tokens FROM spend WHERE day >= ? ORDER BY day", since.Format(time.DateOnly))
}
