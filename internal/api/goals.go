package api

import (
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

// Message is text for a loop's agent.
type Message struct {
	Target
	Text string `json:"text"`
}

// OnCheck names one check of a loop.
type OnCheck struct {
	Target
	Check int `json:"check"`
}

// OnTask names one task of a list.
type OnTask struct {
	Target
	Task string `json:"task"`
}

// Approval signs off on a loop's work, or on its plan.
type Approval struct {
	Target
	Land     loop.Way `json:"land,omitempty"`
	NoSquash bool     `json:"no_squash,omitempty"`
	// Message replaces the commit message that Rondo would write.
	Message string `json:"message,omitempty"`
	// AcceptTests accepts the work's test changes.
	AcceptTests bool `json:"accept_tests,omitempty"`
	// Unverified lands a halted loop's work as it is.
	Unverified bool `json:"unverified,omitempty"`
	// Follow goes on with the pull request until it is merged. TrustBot names bots whose comments there count.
	Follow   bool     `json:"follow,omitempty"`
	TrustBot []string `json:"trust_bot,omitempty"`
}

// Rejection sends work or a plan back.
type Rejection struct {
	Message
	// RestoreTests puts the original tests back first.
	RestoreTests bool `json:"restore_tests,omitempty"`
	// Task, if set, is the one task of a list that goes back.
	Task string `json:"task,omitempty"`
}

// The operations on goal loops and pipelines.
var (
	Preview = define("goals.preview", "List the files that a loop hides and locks, with any warnings", people,
		func(c call, in ops.Ref) (ops.Created, error) {
			return c.Ops.Preview(c, in)
		})
	Queue = define("goals.queue", "Put a draft in the queue", people, func(c call, in Target) (Moved, error) {
		return c.send(in, loop.Enqueue{})
	})
	Prepare = define("goals.prepare", "Have an agent write a draft's tests and checks by itself", people,
		func(c call, in Target) (Moved, error) {
			return c.move(in, func(ref ops.Ref, by ops.Caller) (loop.View, error) { return c.Ops.Prepare(c, ref, by, false) })
		})
	Note = define("goals.note", "Leave a note for the next iteration", people, func(c call, in Message) (Moved, error) {
		return c.send(in.Target, loop.AddNote{Text: in.Text})
	})
	Recheck = define("goals.recheck", "Take in the person's edits, and run the checks again", people, func(c call, in Target) (Moved, error) {
		return c.move(in, func(ref ops.Ref, by ops.Caller) (loop.View, error) { return c.Ops.Recheck(c, ref, by) })
	})
	StartOver = define("goals.start_over", "Take a stopped loop back to planning", people, func(c call, in Target) (Moved, error) {
		return c.send(in, loop.StartOver{})
	})
	Tick = define("goals.tick", "Tick a manual check", people, func(c call, in OnCheck) (Moved, error) {
		return c.send(in.Target, loop.Tick{Check: in.Check})
	})
	Untick = define("goals.untick", "Take back the tick of a manual check", people, func(c call, in OnCheck) (Moved, error) {
		return c.send(in.Target, loop.Tick{Check: in.Check, Off: true})
	})
	Accept = define("goals.accept", "Accept a proposed check", people, func(c call, in OnCheck) (Moved, error) {
		return c.send(in.Target, loop.Decide{Check: in.Check, Accept: true})
	})
	Reject = define("goals.reject", "Reject a proposed check", people, func(c call, in OnCheck) (Moved, error) {
		return c.send(in.Target, loop.Decide{Check: in.Check})
	})
	Approve = define("goals.approve", "Land a loop's work, or one run's as NAME:N, or approve a plan", people,
		func(c call, in Approval) (Moved, error) {
			return c.approve(in.Target, loop.Approve{
				Way: loop.Way(strings.ToLower(string(in.Land))), NoSquash: in.NoSquash,
				Message: in.Message, AcceptTests: in.AcceptTests, Unverified: in.Unverified, Follow: in.Follow, Bots: in.TrustBot,
			})
		})
	SendBack = define("goals.send_back", "Ask for another iteration, or correct a plan", people, func(c call, in Rejection) (Moved, error) {
		return c.move(in.Target, func(ref ops.Ref, by ops.Caller) (loop.View, error) {
			return c.Ops.SendBack(c, ref, by, loop.SendBack{Text: in.Text, Task: in.Task}, in.RestoreTests)
		})
	})
	Skip = define("goals.skip", "Have a task list go on without one of its tasks", people, func(c call, in OnTask) (Moved, error) {
		return c.send(in.Target, loop.Skip{Task: in.Task})
	})
)

// approve returns, for a run, the goal loop that lands its changes.
func (c call) approve(t Target, event loop.Approve) (m Moved, err error) {
	if !c.Ops.IsScheduled(t.Ref) {
		return c.send(t, event)
	}
	m.View, m.After, err = c.Ops.ApproveRun(c, t.Ref, ops.Caller{Name: c.Name, Env: t.Env, Seen: t.Seen}, event)
	return m, err
}
