// Package check runs shell commands that pass or fail: a round's setup steps
// and checks, a gate, a measurement. It decides what each one showed and what an
// agent may be told of it. It does not know how the tree was made, or what a
// result leads to.
package check

import "github.com/rondo/rondo/internal/loop"

// Check is a command with what the loop knows of it. Its Timeout is always set.
type Check struct {
	ID int `json:"id"`
	loop.Command
	PassedBefore bool `json:"passed_before,omitempty"`
	// Roster names the tests that the report must show as passed.
	Roster []string `json:"roster,omitempty"`
	// Samples, if above zero, is how often to run it and read a number from its
	// output: the first group of Pick, or else the last number.
	Samples int    `json:"samples,omitempty"`
	Pick    string `json:"pick,omitempty"`
}
