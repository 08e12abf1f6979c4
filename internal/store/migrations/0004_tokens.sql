-- +goose Up
-- Only a digest is kept, so a backup of the store lets nobody in.
CREATE TABLE tokens (
    name    TEXT PRIMARY KEY,
    digest  TEXT NOT NULL UNIQUE,
    created INTEGER NOT NULL -- Unix milliseconds
) STRICT;
