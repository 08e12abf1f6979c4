package api

import (
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/loop"
)

// loopSettings is what an agent can give of a scheduled loop, besides its name,
// instructions and schedule. A nil field stays as it is.
type loopSettings struct {
	TimeZone    *string          `json:"time_zone,omitempty" jsonschema:"a name such as Europe/Lisbon; by default the machine's"`
	Permission  *loop.Permission `json:"permission,omitempty" jsonschema:"read-only, edits (the default) or full"`
	Agent       *string          `json:"agent,omitempty" jsonschema:"by default this chat's; see list_agents"`
	Model       *string          `json:"model,omitempty"`
	Effort      *string          `json:"effort,omitempty"`
	From        *string          `json:"from,omitempty" jsonschema:"the source branch; by default the main one"`
	Memory      *bool            `json:"memory,omitempty" jsonschema:"whether runs keep notes for each other; on by default"`
	If          *string          `json:"if,omitempty" jsonschema:"a command that lets the run start by exiting 0, and skips it by exiting 1"`
	IfChanged   *bool            `json:"if_changed,omitempty" jsonschema:"skip a run when the branch has not moved"`
	CatchUp     *bool            `json:"catch_up,omitempty" jsonschema:"make up one run that was missed"`
	Setup       *[]string        `json:"setup,omitempty" jsonschema:"commands that make a clean checkout ready"`
	RunTime     *loop.Duration   `json:"run_time,omitempty"`
	MaxCost     *float64         `json:"max_cost,omitempty" jsonschema:"dollars for one run"`
	MaxTokens   *int64           `json:"max_tokens,omitempty"`
	Destination *string          `json:"destination,omitempty" jsonschema:"PROVIDER or PROVIDER:ID; only from a chat with the permission full"`
	Writable    *[]string        `json:"writable,omitempty" jsonschema:"only from a chat with the permission full"`
	Allow       *[]string        `json:"allow,omitempty" jsonschema:"only from a chat with the permission full"`
	Copy        *[]string        `json:"copy,omitempty" jsonschema:"only from a chat with the permission full"`
}

func take[T any](to, given *T) {
	if given != nil {
		*to = *given
	}
}

// lay lays what the agent gave over a spec.
func (m manager) lay(in loopSettings, s *loop.Spec) error {
	if in.Agent != nil && *in.Agent != s.Agent {
		s.Profile = loop.Profile{Agent: *in.Agent}
	}
	take(&s.Model, in.Model)
	take(&s.Effort, in.Effort)
	take(&s.TZ, in.TimeZone)
	take(&s.Permission, in.Permission)
	take(&s.From, in.From)
	take(&s.If, in.If)
	take(&s.IfChanged, in.IfChanged)
	take(&s.CatchUp, in.CatchUp)
	take(&s.Setup, in.Setup)
	take(&s.RunTime, in.RunTime)
	take(&s.Destination, in.Destination)
	take(&s.Writable, in.Writable)
	take(&s.Allow, in.Allow)
	take(&s.Copy, in.Copy)
	if in.Memory != nil {
		s.NoMemory = !*in.Memory
	}
	if in.MaxCost != nil {
		s.MaxCost = in.MaxCost
	}
	if in.MaxTokens != nil {
		s.MaxTokens = in.MaxTokens
	}
	if provider, _, _ := strings.Cut(s.Destination, ":"); in.Destination != nil && provider != "" && !slices.Contains(m.providers(), provider) {
		return loop.Invalid("destination", "there is no provider called %q", provider).Among(m.providers()...)
	}
	return nil
}

func (m manager) providers() []string {
	choices, _ := m.Engine.Choices(m, m.chat.Project)
	return choices.Providers
}

type loopChoices struct {
	Agents       []registry.Report `json:"agents"`
	Destinations []string          `json:"destinations"`
}

// loopBrief is a loop as an agent sees it. It leaves out a goal loop's checks.
type loopBrief struct {
	Name         string     `json:"name"`
	Slug         string     `json:"slug"`
	Kind         loop.Kind  `json:"kind"`
	State        loop.State `json:"state"`
	Detail       string     `json:"detail,omitempty"`
	Instructions string     `json:"instructions,omitempty"`
	Schedule     string     `json:"schedule,omitempty"`
	TimeZone     string     `json:"time_zone,omitempty"`
	NextRun      time.Time  `json:"next_run,omitzero"`
	// LastRun is how the run in hand, or the last one, stands.
	LastRun string `json:"last_run,omitempty"`
	loop.Profile
	Permission loop.Permission `json:"permission"`
	Warnings   []string        `json:"warnings,omitempty"`
}

func briefOf(v loop.View, warnings ...string) loopBrief {
	b := loopBrief{
		Name: v.Name, Slug: v.Slug, Kind: v.Kind, State: v.State, Schedule: v.ScheduleWords, TimeZone: v.TZ, NextRun: v.NextRun,
		Profile: v.Profile, Permission: v.Permission, Warnings: warnings,
	}
	if v.Kind == loop.KindScheduled {
		b.Detail = v.Detail
	}
	if v.LastRun != nil {
		b.LastRun = v.LastRun.Standing()
	}
	return b
}
