-- +goose Up
CREATE TABLE loops (
    id      TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    slug    TEXT NOT NULL,
    state   TEXT NOT NULL, -- loop.Loop as JSON, with the step in hand
    UNIQUE (project, slug)
) STRICT;

CREATE TABLE steps (
    seq     INTEGER PRIMARY KEY,
    loop_id TEXT NOT NULL REFERENCES loops ON DELETE CASCADE,
    id      TEXT NOT NULL,
    number  INTEGER NOT NULL,
    record  TEXT NOT NULL, -- loop.Record as JSON
    UNIQUE (loop_id, id)
) STRICT;
CREATE INDEX steps_in_order ON steps (loop_id, seq);

-- AUTOINCREMENT never reuses a number, so a watcher's cursor stays good after a deletion.
CREATE TABLE events (
    seq     INTEGER PRIMARY KEY AUTOINCREMENT,
    loop_id TEXT NOT NULL REFERENCES loops ON DELETE CASCADE,
    at      INTEGER NOT NULL, -- Unix milliseconds
    tone    TEXT NOT NULL,
    text    TEXT NOT NULL,
    by      TEXT NOT NULL
) STRICT;
CREATE INDEX events_in_order ON events (loop_id, seq);

-- Large values that no rule reads, kept out of the state that each event rewrites.
CREATE TABLE documents (
    loop_id TEXT NOT NULL REFERENCES loops ON DELETE CASCADE,
    name    TEXT NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (loop_id, name)
) STRICT;

CREATE TABLE usage_limits (
    agent TEXT PRIMARY KEY,
    until INTEGER NOT NULL -- Unix milliseconds
) STRICT;

-- Not tied to a loop: deleting one must not refund the day's budget.
CREATE TABLE spend (
    day      TEXT PRIMARY KEY, -- 2006-01-02, in the server's zone
    cost_usd REAL NOT NULL,
    tokens   INTEGER NOT NULL
) STRICT;

-- Deleted loops whose files and refs may still be there.
CREATE TABLE leftovers (
    id    TEXT PRIMARY KEY,
    state TEXT NOT NULL
) STRICT;
