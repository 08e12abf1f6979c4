package store

import (
	"context"
	"database/sql"
	"time"
)

// Holder is a person who has a named token.
type Holder struct {
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
}

// Holders lists the named tokens, by name.
func (s *Store) Holders(ctx context.Context) ([]Holder, error) {
	return collect(ctx, s, func(rows *sql.Rows, h *Holder) error {
		var created int64
		err := rows.Scan(&h.Name, &created)
		h.Created = time.UnixMilli(created)
		return err
	}, "SELECT name, created FROM tokens ORDER BY name")
}

// HolderOf returns the name of the token with this digest, or "" if there is none.
func (s *Store) HolderOf(ctx context.Context, digest string) (string, error) {
	return first(collect(ctx, s, scanValue[string], "SELECT name FROM tokens WHERE digest = ?", digest))
}

// AddToken adds a named token. It fails if the name is taken.
func (t *Tx) AddToken(h Holder, digest string) {
	t.exec("INSERT INTO tokens (name, digest, created) VALUES (?, ?, ?)", h.Name, digest, h.Created.UnixMilli())
}

// DeleteToken revokes a named token.
func (t *Tx) DeleteToken(name string) { t.exec("DELETE FROM tokens WHERE name = ?", name) }
