package store

import (
	"context"

	"github.com/rondo/rondo/internal/loop"
)

// PutRun adds a run to a loop's history, or brings it up to date.
func (t *Tx) PutRun(loopID string, r loop.Run) {
	t.exec("INSERT OR REPLACE INTO runs (loop_id, number, record) VALUES (?, ?, ?)", loopID, r.Number, t.json(r))
}

// Runs returns a loop's runs, newest first.
func (s *Store) Runs(ctx context.Context, loopID string) ([]loop.Run, error) {
	return collect(ctx, s, scanJSON[loop.Run], "SELECT record FROM runs WHERE loop_id = ? ORDER BY number DESC", loopID)
}

// DeleteRun removes a run and its steps.
func (t *Tx) DeleteRun(loopID string, number int) {
	t.exec("DELETE FROM runs WHERE loop_id = ? AND number = ?", loopID, number)
	t.exec("DELETE FROM steps WHERE loop_id = ? AND number = ?", loopID, number)
}
