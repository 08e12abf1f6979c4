package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// AddEvent appends a line to a loop's events, which numbers it.
func (t *Tx) AddEvent(loopID string, l loop.Line) {
	t.exec("INSERT INTO events (loop_id, at, tone, text, by) VALUES (?, ?, ?, ?, ?)", loopID, l.At.UnixMilli(), string(l.Tone), l.Text, l.By)
}

const selectEvents = "SELECT seq, at, tone, text, by FROM events WHERE loop_id = ? "

// Events returns the first of a loop's events that follow a cursor.
func (s *Store) Events(ctx context.Context, loopID string, after int64, limit int) ([]loop.Line, error) {
	return collect(ctx, s, scanLine, selectEvents+"AND seq > ? ORDER BY seq LIMIT ?", loopID, after, limit)
}

// LastEvents returns a loop's latest events, oldest first.
func (s *Store) LastEvents(ctx context.Context, loopID string, limit int) ([]loop.Line, error) {
	lines, err := collect(ctx, s, scanLine, selectEvents+"ORDER BY seq DESC LIMIT ?", loopID, limit)
	slices.Reverse(lines)
	return lines, err
}

func scanLine(rows *sql.Rows, l *loop.Line) error {
	var at int64
	err := rows.Scan(&l.Seq, &at, &l.Tone, &l.Text, &l.By)
	l.At = time.UnixMilli(at)
	return err
}

// TrimEvents removes all but the latest of a loop's events.
func (t *Tx) TrimEvents(loopID string, keep int) {
	t.exec(`DELETE FROM events WHERE loop_id = ?1
		AND seq <= (SELECT seq FROM events WHERE loop_id = ?1 ORDER BY seq DESC LIMIT 1 OFFSET ?2)`, loopID, keep)
}
