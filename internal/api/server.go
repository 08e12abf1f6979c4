package api

import "github.com/rondo/rondo/internal/version"

// Status describes a server.
type Status struct {
	Running bool `json:"running"`
	PID     int  `json:"pid"`
	version.Build
	// Foreground is set under "rondo serve", which stays up and resumes
	// interrupted loops by itself.
	Foreground bool `json:"foreground"`
	// Working is set while stopping it would interrupt something.
	Working bool `json:"working"`
}

// The operations on the server itself.
var (
	ServerStatus = define("server.status", "Describe the server", people, func(c call, _ None) (Status, error) {
		return c.Status(), nil
	})
	ServerStop = define("server.stop", "Save all work in hand, and exit", people, func(c call, _ None) (None, error) {
		c.Stop()
		return None{}, nil
	})
)
