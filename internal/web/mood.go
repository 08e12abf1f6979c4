package web

import "github.com/rondo/rondo/internal/loop"

// mood picks the icon and the colour of a state.
type mood string

const (
	draft     mood = "draft"
	queued    mood = "queued"
	working   mood = "working"
	resting   mood = "resting"
	asking    mood = "asking"
	reviewing mood = "reviewing"
	passed    mood = "passed"
	failed    mood = "failed"
	landed    mood = "landed"
	pending   mood = "pending"
	scheduled mood = "scheduled"
	chatting  mood = "chat"
)

func moodOf(v loop.View) mood {
	switch {
	case v.State == loop.Waiting, v.State == loop.Queued:
		return queued
	case v.Step != nil, v.Reason == loop.ReasonPreparing:
		return working
	case v.State == loop.Review:
		return reviewing
	case v.State == loop.Done:
		return landed
	case v.Reason.AsksPerson(), v.Reason == loop.ReasonPrepared, v.Alert != nil && v.Alert.Kind == loop.AlertAttention:
		return asking
	case v.NeedsPerson:
		return failed
	case v.State == loop.Planning:
		return draft
	case v.State == loop.Active:
		return scheduled
	}
	return resting
}

var statusMoods = map[loop.Status]mood{"": pending, loop.Pending: pending, loop.Passed: passed, loop.Failed: failed, loop.Proposed: asking}
