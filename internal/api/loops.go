package api

import (
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
)

// Target is the loop that an operation acts on.
type Target struct {
	ops.Ref
	// Env, as NAME=value pairs, is what the loop runs with from here on. It is
	// held in memory only.
	Env []string `json:"env,omitempty"`
	// Seen, if given, is the loop's subject as the person saw it. Starting, resuming, ticking, approving, sending back
	// and starting over are refused if it has changed.
	Seen string `json:"seen,omitempty"`
}

// Moved is a loop just after an operation.
type Moved struct {
	View loop.View `json:"loop"`
	// After is where to start watching, to see all that the operation caused.
	After int64 `json:"after"`
	// Created says what was decided for a loop that has just started.
	Created *ops.Created `json:"created,omitempty"`
	// Warnings says what would fail the runs of a loop that has been edited.
	Warnings []string `json:"warnings,omitempty"`
}

// move runs an operation that changes one loop.
func (c call) move(t Target, do func(ops.Ref, ops.Caller) (loop.View, error)) (m Moved, err error) {
	id, err := c.Ops.Resolve(t.Ref)
	if err == nil {
		m.After, err = c.Ops.LastLine(c, id)
	}
	if err == nil {
		m.View, err = do(ops.Ref{Name: id}, ops.Caller{Name: c.Name, Env: t.Env, Seen: t.Seen})
	}
	return m, err
}

// send passes an event straight to a loop's rules.
func (c call) send(t Target, event loop.Event) (Moved, error) {
	return c.move(t, func(ref ops.Ref, by ops.Caller) (loop.View, error) { return c.Ops.Send(ref, by, event) })
}

// Change replaces a loop's settings.
type Change struct {
	Target
	Spec spec.Spec `json:"spec"`
	// Revision, if given, is the one that Spec was made from.
	Revision *int `json:"revision,omitempty"`
}

// Removal removes a loop.
type Removal struct {
	ops.Ref
	// WithDestination also removes those that earlier runs made and left behind.
	WithDestination bool `json:"with_destination,omitempty"`
}

// Pausing halts a goal loop after its step, or Now, or switches a schedule off.
type Pausing struct {
	Target
	Now bool `json:"now,omitempty"`
}

// Resumption sets a loop going again.
type Resumption struct {
	Target
	Note          string   `json:"note,omitempty"`
	MaxIterations *int     `json:"max_iterations,omitempty"`
	Unlock        []string `json:"unlock,omitempty"`
}

// The operations on every kind of loop.
var (
	Create = define("loops.create", "Make a loop", people, func(c call, in ops.Creation) (ops.Created, error) {
		return c.Ops.Create(c, c.Name, in)
	})
	List = define("loops.list", "List loops, the newest first", people, func(c call, in ops.Filter) ([]loop.View, error) {
		return c.Ops.List(in)
	})
	Show = define("loops.show", "Show one loop in full", people, func(c call, in ops.Ref) (ops.Detail, error) {
		return c.Ops.Show(c, in)
	})
	Pick = define("loops.pick", "Say which loop a person means by the start of a name, or by no name", people,
		func(c call, in ops.Guess) (ops.Picked, error) {
			return c.Ops.Pick(in)
		})
	History = define("loops.history", "List a loop's latest steps and events", people, func(c call, in ops.Ref) (ops.History, error) {
		return c.Ops.History(c, in)
	})
	Watch = define("loops.watch", "Wait for a loop to change, and read its events by cursor", people,
		func(c call, in ops.Watch) (ops.Progress, error) {
			return c.Ops.Watch(c, in)
		})
	Log = define("loops.log", "Read a loop's transcripts by cursor", people, func(c call, in ops.LogQuery) (ops.Log, error) {
		return c.Ops.Log(c, in)
	})
	Diff = define("loops.diff", "Show what a loop has changed", people, func(c call, in ops.DiffQuery) (ops.Diff, error) {
		return c.Ops.Diff(c, in)
	})
	Open = define("loops.open", "Make the person's own checkout of a loop's work", people, func(c call, in ops.Ref) (ops.Checkout, error) {
		return c.Ops.Open(c, in)
	})
	Edit = define("loops.edit", "Replace a loop's settings", people, func(c call, in Change) (Moved, error) {
		var made ops.Created
		m, err := c.move(in.Target, func(ref ops.Ref, by ops.Caller) (_ loop.View, err error) {
			made, err = c.Ops.Edit(c, ref, by, in.Spec, in.Revision)
			return made.View, err
		})
		m.Warnings = made.Warnings
		return m, err
	})
	Remove = define("loops.remove", "Stop a loop and remove all that it has", people, func(c call, in Removal) (ops.Removed, error) {
		return c.Ops.Remove(in.Ref, in.WithDestination)
	})
	Relocate = define("loops.relocate", "Attach a loop to its project's new folder", people, func(c call, in ops.Ref) (ops.Relocated, error) {
		moved, err := c.Ops.Relocate(c, in, ops.Caller{Name: c.Name})
		if err != nil {
			return moved, err
		}
		return moved, c.Chats.Relocate(moved.From, moved.To)
	})
	Run = define("loops.run", "Start a draft or queued loop, or run a scheduled loop now", people, func(c call, in Target) (Moved, error) {
		var made ops.Created
		m, err := c.move(in, func(ref ops.Ref, by ops.Caller) (_ loop.View, err error) {
			made, err = c.Ops.Run(c, ref, by)
			return made.View, err
		})
		if made.From != "" {
			m.Created = &made
		}
		return m, err
	})
	Pause = define("loops.pause", "Halt a goal loop, or switch a schedule off", people, func(c call, in Pausing) (Moved, error) {
		return c.send(in.Target, loop.Pause{Now: in.Now})
	})
	Stop = define("loops.stop", "End the running step or run, and save its work", people, func(c call, in Target) (Moved, error) {
		return c.send(in, loop.Stop{})
	})
	Resume = define("loops.resume", "Go on with a halted loop, or switch a schedule on", people, func(c call, in Resumption) (Moved, error) {
		return c.send(in.Target, loop.Resume{Note: in.Note, MaxIterations: in.MaxIterations, Unlock: in.Unlock})
	})
)
