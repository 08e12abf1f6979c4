package web

import (
	"slices"

	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/loop"
)

// statusIcon picks the icon and the colour of a state.
type statusIcon string

const (
	draft     statusIcon = "draft"
	queued    statusIcon = "queued"
	working   statusIcon = "working"
	resting   statusIcon = "resting"
	asking    statusIcon = "asking"
	reviewing statusIcon = "reviewing"
	passed    statusIcon = "passed"
	failed    statusIcon = "failed"
	landed    statusIcon = "landed"
	pending   statusIcon = "pending"
	scheduled statusIcon = "scheduled"
	chatting  statusIcon = "chat"
)

func iconOfLoop(v loop.View) statusIcon {
	switch {
	case v.ReadyToMerge():
		return reviewing
	case v.Reason == loop.ReasonPullRequest && v.PullRequest.Standing == loop.StandingStuck:
		return asking
	case v.State == loop.Waiting, v.State == loop.Queued, lacksWorker(v), v.Waits() && !v.NeedsPerson:
		return queued
	case v.Step != nil, v.State == loop.Running && len(v.Tasks) > 0, v.Reason == loop.ReasonPreparing:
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

var checkIcons = map[loop.Status]statusIcon{
	"": pending, loop.Pending: pending, loop.Passed: passed, loop.Failed: failed, loop.Proposed: asking,
}

var jobIcons = map[loop.JobState]statusIcon{loop.JobPending: pending, loop.JobFailed: failed, loop.JobStopped: resting}

func iconOfRun(v loop.View, r loop.Run) statusIcon {
	switch {
	case r.Status == loop.RunRunning && lacksWorker(v):
		return queued
	case r.Status == loop.RunRunning:
		return working
	case r.Failed(), r.Red.Round != "":
		return failed
	case r.Outcome == loop.OutcomeAttention:
		return asking
	case r.Status == loop.RunCompleted:
		return passed
	case r.Real():
		return resting
	}
	return draft
}

func iconOfChat(c chat.View) statusIcon {
	switch {
	case chatNeedsPerson(c):
		return asking
	case c.Busy:
		return working
	case c.Loop != nil:
		return scheduled
	}
	return chatting
}

// iconOfStep says how a step went.
func iconOfStep(s loop.Record) statusIcon {
	switch r := s.Result; {
	case r == nil:
		return working
	case r.End == loop.EndStopped, r.End == loop.EndInterrupted, r.End == loop.EndUsageLimit, r.End == loop.EndOutage:
		return resting
	case r.End == loop.EndFinished && s.Kind == loop.StepProof:
		return passed // Its tests are meant to fail.
	case r.End != loop.EndFinished, r.SetupFailure != nil,
		slices.ContainsFunc(r.Checks, func(c loop.CheckResult) bool { return !c.Holds() }),
		slices.ContainsFunc(s.Verdicts, func(v loop.Verdict) bool { return !v.Pass }):
		return failed
	}
	return passed
}

var toneIcons = map[loop.Tone]statusIcon{loop.Info: pending, loop.Good: passed, loop.Bad: failed, loop.Warn: asking}
