package store

import (
	"context"

	"github.com/rondo/rondo/internal/loop"
)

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
