-- +goose Up
-- A removed loop stays here, with its list of destinations, until all of those are gone.
CREATE TABLE left_destinations (
    id    TEXT PRIMARY KEY,
    state TEXT NOT NULL
) STRICT;
