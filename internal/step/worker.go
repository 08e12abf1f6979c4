package step

import "time"

// Worker is a process that runs the steps of one pool, as the server sees it.
type Worker struct {
	// Name is the Host of the results of its steps.
	Name    string `json:"name"`
	Pool    string `json:"pool"`
	Slots   int    `json:"slots"`
	System  string `json:"system"`
	Version string `json:"version"`
	// Draining is set once it takes no more steps.
	Draining bool          `json:"draining,omitempty"`
	Seen     time.Time     `json:"seen"`
	Steps    []RunningStep `json:"steps"`
}

// RunningStep is a step that a worker is running.
type RunningStep struct {
	// Loop is the loop's ID, and Name its slug.
	Loop  string    `json:"loop"`
	Name  string    `json:"name"`
	Step  string    `json:"step"`
	Since time.Time `json:"since"`
}
