// Package rules holds the rules of a chat: what a /loop command means, when a turn
// begins, and what the chat's agent may do to saved loops. It has no I/O, no
// clock and no goroutines.
package rules

import (
	"cmp"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// ChatKind says what a chat is for, and so where it works and which tools it has.
type ChatKind string

// The kinds of chat.
const (
	ProjectChat  ChatKind = "project"   // in one of the person's checkouts
	FollowUpChat ChatKind = "follow_up" // on a run, in its loop's workspace
	PrepareChat  ChatKind = "prepare"   // on a draft, in the preparer's workspace
)

// Chat is what is saved of a conversation, besides its transcript. Its loop is
// not: that lives in a State, in memory only.
type Chat struct {
	ID      string   `json:"id"`
	Kind    ChatKind `json:"kind"`
	Title   string   `json:"title"`
	Project string   `json:"project"`
	// Dir is where its agent works.
	Dir string `json:"dir"`
	spec.Profile
	Permission spec.Permission `json:"permission"`
	Plan       bool            `json:"plan,omitempty"`
	Writable   []string        `json:"writable,omitempty"`
	With       []string        `json:"with,omitempty"`

	// LoopID and Run say what it prepares, follows up or continues.
	LoopID string `json:"loop_id,omitempty"`
	Run    int    `json:"run,omitempty"`
	// Branch is set for a chat that continues a run in a worktree of its own.
	Branch string `json:"branch,omitempty"`

	// Session is the agent's own name for the conversation.
	Session string `json:"session,omitempty"`
	// Path is the PATH of the command that last opened the chat.
	Path     string     `json:"path,omitempty"`
	Archived bool       `json:"archived,omitempty"`
	Usage    spec.Usage `json:"usage,omitzero"`
	Created  time.Time  `json:"created"`
	Updated  time.Time  `json:"updated"`
}

// Validate reports the first thing wrong with a chat's settings.
func (c Chat) Validate() error {
	switch c.Permission {
	case spec.Ask, spec.ReadOnly, spec.Edits, spec.Full:
		shared := spec.Spec{Writable: c.Writable, With: c.With}
		return cmp.Or(spec.MustLookup("writable").Validate(shared), spec.MustLookup("with").Validate(shared))
	}
	return fault.Invalid("permission", "a chat cannot have the permission %q", c.Permission).
		Among(text.Strings([]spec.Permission{spec.Ask, spec.ReadOnly, spec.Edits, spec.Full})...)
}

// Role is the part that the chat's agent plays.
func (c Chat) Role() spec.Role {
	if c.Kind == PrepareChat {
		return spec.RolePrepare
	}
	return spec.RoleChat
}

// ManagesLoops reports whether the chat's agent has the tools for saved loops.
func (c Chat) ManagesLoops() bool { return c.Kind == ProjectChat && !c.Plan }
