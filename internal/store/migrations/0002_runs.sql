-- +goose Up
CREATE TABLE runs (
    loop_id TEXT NOT NULL REFERENCES loops ON DELETE CASCADE,
    number  INTEGER NOT NULL,
    record  TEXT NOT NULL, -- loop.Run as JSON
    PRIMARY KEY (loop_id, number)
) STRICT;

CREATE TABLE memories (
    loop_id TEXT NOT NULL REFERENCES loops ON DELETE CASCADE,
    version INTEGER NOT NULL,
    record  TEXT NOT NULL, -- loop.MemoryVersion as JSON
    PRIMARY KEY (loop_id, version)
) STRICT;
