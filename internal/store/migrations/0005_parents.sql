-- +goose Up
-- A repair named its guard under "repairs", and is now that guard's child. It also keeps
-- halting at a green baseline, which other goal loops no longer do. The guard's own list
-- of children is filled in when the engine starts, as it is after a crash.
UPDATE loops
SET state = json_remove(json_set(state, '$.parent', state ->> '$.repairs', '$.spec.if_red', json('true')), '$.repairs')
WHERE state ->> '$.repairs' IS NOT NULL;
