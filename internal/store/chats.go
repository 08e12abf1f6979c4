package store

import (
	"context"

	"github.com/rondo/rondo/internal/chat/rules"
)

// Chats returns every chat.
func (s *Store) Chats(ctx context.Context) ([]rules.Chat, error) {
	return collect(ctx, s, scanJSON[rules.Chat], "SELECT state FROM chats")
}

// PutChat adds a chat or replaces it.
func (t *Tx) PutChat(c rules.Chat) {
	t.exec("INSERT OR REPLACE INTO chats (id, state) VALUES (?, ?)", c.ID, t.json(c))
}

// DeleteChat removes a chat.
func (t *Tx) DeleteChat(id string) { t.exec("DELETE FROM chats WHERE id = ?", id) }
