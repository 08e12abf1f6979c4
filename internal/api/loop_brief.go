package api

import (
	"time"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/view"
)

type loopChoices struct {
	Agents       []registry.Report `json:"agents"`
	Destinations []string          `json:"destinations"`
}

// loopBrief is a loop as an agent sees it. It leaves out a goal loop's checks.
type loopBrief struct {
	Name         string     `json:"name"`
	Slug         string     `json:"slug"`
	Kind         spec.Kind  `json:"kind"`
	State        loop.State `json:"state"`
	Detail       string     `json:"detail,omitempty"`
	Instructions string     `json:"instructions,omitempty"`
	Schedule     string     `json:"schedule,omitempty"`
	TimeZone     string     `json:"time_zone,omitempty"`
	NextRun      time.Time  `json:"next_run,omitzero"`
	// Tasks says how many of a task list's tasks are done.
	Tasks string `json:"tasks,omitempty"`
	// LastRun is how the current run, or the last one, stands.
	LastRun string `json:"last_run,omitempty"`
	spec.Profile
	Permission spec.Permission `json:"permission"`
	Warnings   []string        `json:"warnings,omitempty"`
}

func briefOf(v loop.View, warnings ...string) loopBrief {
	b := loopBrief{
		Name: v.Name, Slug: v.Slug, Kind: v.Kind, State: v.State, Schedule: v.ScheduleWords, TimeZone: v.TZ, NextRun: v.NextRun,
		Profile: v.Profile, Permission: v.Permission, Warnings: warnings,
	}
	if v.Kind == spec.KindScheduled {
		b.Detail = view.WithTools(v.Cause, v.Next)
	}
	if len(v.Tasks) > 0 {
		b.Tasks = view.TaskCount(v)
	}
	if v.LastRun != nil {
		b.LastRun = v.LastRun.Standing()
	}
	return b
}
