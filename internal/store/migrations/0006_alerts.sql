-- +goose Up
-- A scheduled loop had one alert. Now any loop has a list of them.
UPDATE loops
SET state = json_remove(json_set(state, '$.alerts', json_array(state -> '$.scheduled.alert')), '$.scheduled.alert')
WHERE state ->> '$.scheduled.alert' IS NOT NULL;
