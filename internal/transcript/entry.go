// Package transcript records what happens inside a step or a chat, in
// size-capped files that are read by cursor and never held whole. It knows
// nothing of any agent's protocol.
package transcript

import (
	"time"

	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/spec"
)

// Kind says what an entry holds.
type Kind string

// The kinds of entry. Text, Thought and Output are chunks of a stream: join
// neighbours of one kind and ID to read them.
const (
	Prompt  Kind = "prompt"   // what the agent was sent
	Text    Kind = "text"     // the agent's reply
	Thought Kind = "thought"  // the agent's reasoning
	Tool    Kind = "tool"     // a tool call or a command began; Text is its title
	ToolEnd Kind = "tool_end" // it ended; Text is a short result
	Output  Kind = "output"   // a command's output
	Notice  Kind = "notice"   // a line from Rondo, or the agent program's stderr
	Spent   Kind = "spent"    // Usage is the turn's total so far
)

// Entry is one thing that happened. Its text comes from agents and checks, so
// whoever shows it must keep it text.
type Entry struct {
	At   time.Time `json:"at"`
	Kind Kind      `json:"kind"`
	// ID joins the Tool, Output and ToolEnd entries of one call.
	ID     string     `json:"id,omitempty"`
	Text   string     `json:"text,omitempty"`
	Failed bool       `json:"failed,omitempty"`
	Usage  spec.Usage `json:"usage,omitzero"`
	// Setup marks a Tool entry as a setup step, which runs before the agent or the checks.
	Setup bool `json:"setup,omitempty"`
	// Next is what the person can do about a notice.
	Next []next.Action `json:"next,omitempty"`
}

// Sink takes entries as they happen. It is safe for concurrent use and never
// waits for a reader.
type Sink func(Entry)
