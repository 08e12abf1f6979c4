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

// TrimEvents removes all but the latest of a loop's events.
func (t *Tx) TrimEvents(loopID string, keep int) {
	t.exec(`DELETE FROM events WHERE loop_id = ?1
		AND seq <= (SELECT seq FROM events WHERE loop_id = ?1 ORDER BY seq DESC LIMIT 1 OFFSET ?2)`, loopID, keep)
}

// PutMemory adds a version of a loop's memory.
func (t *Tx) PutMemory(loopID string, v loop.MemoryVersion) {
	t.exec("INSERT INTO memories (loop_id, version, record) VALUES (?, ?, ?)", loopID, v.Number, t.json(v))
}

// Memories returns versions of a loop's memory, newest first, from one backward.
func (s *Store) Memories(ctx context.Context, loopID string, from, limit int) ([]loop.MemoryVersion, error) {
	return collect(ctx, s, scanJSON[loop.MemoryVersion],
		"SELECT record FROM memories WHERE loop_id = ? AND version <= ? ORDER BY version DESC LIMIT ?", loopID, from, limit)
}

// Memory returns one version of a loop's memory. Version 0 is empty.
func (s *Store) Memory(ctx context.Context, loopID string, version int) (loop.MemoryVersion, error) {
	return first(s.Memories(ctx, loopID, version, 1))
}
