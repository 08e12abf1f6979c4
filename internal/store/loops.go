package store

import (
	"context"
	"slices"

	"github.com/rondo/rondo/internal/loop"
)

// Loops returns every loop.
func (s *Store) Loops(ctx context.Context) ([]loop.Loop, error) {
	return collect(ctx, s, scanJSON[loop.Loop], "SELECT state FROM loops")
}

// PutLoop adds a loop or replaces its state.
func (t *Tx) PutLoop(l loop.Loop) {
	t.exec(`INSERT INTO loops (id, project, slug, state) VALUES (?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET project = excluded.project, state = excluded.state`, l.ID, l.Project, l.Slug, t.json(l))
}

// DeleteLoop removes a loop with all its records, and lists it as a leftover
// until its files are known to be gone too.
func (t *Tx) DeleteLoop(id string) {
	t.exec("INSERT INTO leftovers SELECT id, state FROM loops WHERE id = ?", id)
	t.exec("DELETE FROM loops WHERE id = ?", id)
}

// Leftovers returns the deleted loops whose files may still be there.
func (s *Store) Leftovers(ctx context.Context) ([]loop.Loop, error) {
	return collect(ctx, s, scanJSON[loop.Loop], "SELECT state FROM leftovers")
}

// ClearLeftover records that nothing of a deleted loop is left.
func (t *Tx) ClearLeftover(id string) { t.exec("DELETE FROM leftovers WHERE id = ?", id) }

// PutLeftDestinations records the destinations that a removed scheduled loop still has, if it has any.
func (t *Tx) PutLeftDestinations(l loop.Loop) {
	if len(l.Scheduled.Made) == 0 {
		t.exec("DELETE FROM left_destinations WHERE id = ?", l.ID)
	} else {
		t.exec("INSERT OR REPLACE INTO left_destinations (id, state) VALUES (?, ?)", l.ID, t.json(l))
	}
}

// LeftDestinations returns the removed loops that still have destinations.
func (s *Store) LeftDestinations(ctx context.Context) ([]loop.Loop, error) {
	return collect(ctx, s, scanJSON[loop.Loop], "SELECT state FROM left_destinations")
}

// PutStep adds a step to a loop's history, or records its end.
func (t *Tx) PutStep(loopID string, r loop.Record) {
	t.exec(`INSERT INTO steps (loop_id, id, number, record) VALUES (?, ?, ?, ?)
		ON CONFLICT (loop_id, id) DO UPDATE SET record = excluded.record`, loopID, r.ID, r.Number, t.json(r))
}

// Steps returns a loop's latest steps, oldest first.
func (s *Store) Steps(ctx context.Context, loopID string, limit int) ([]loop.Record, error) {
	records, err := collect(ctx, s, scanJSON[loop.Record],
		"SELECT record FROM steps WHERE loop_id = ? ORDER BY seq DESC LIMIT ?", loopID, limit)
	slices.Reverse(records)
	return records, err
}

// StepAfter returns the id of the step that follows one, or "" if none does
// yet. The step after "" is the first.
func (s *Store) StepAfter(ctx context.Context, loopID, stepID string) (string, error) {
	return first(collect(ctx, s, scanValue[string], `SELECT id FROM steps WHERE loop_id = ?1
		AND seq > coalesce((SELECT seq FROM steps WHERE loop_id = ?1 AND id = ?2), 0) ORDER BY seq LIMIT 1`, loopID, stepID))
}

// Document returns one of a loop's large values, or "" if it has none so named.
func (s *Store) Document(ctx context.Context, loopID, name string) (string, error) {
	return first(collect(ctx, s, scanValue[string], "SELECT body FROM documents WHERE loop_id = ? AND name = ?", loopID, name))
}

// PutDocument sets one of a loop's large values.
func (t *Tx) PutDocument(loopID, name, body string) {
	t.exec("INSERT OR REPLACE INTO documents (loop_id, name, body) VALUES (?, ?, ?)", loopID, name, body)
}

// DeleteDocuments removes all of a loop's large values.
func (t *Tx) DeleteDocuments(loopID string) {
	t.exec("DELETE FROM documents WHERE loop_id = ?", loopID)
}
