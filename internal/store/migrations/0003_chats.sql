-- +goose Up
CREATE TABLE chats (
    id    TEXT PRIMARY KEY,
    state TEXT NOT NULL -- loop.Chat as JSON
) STRICT;
