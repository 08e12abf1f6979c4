package api

import (
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/version"
)

// Status describes a server.
type Status struct {
	Running bool `json:"running"`
	PID     int  `json:"pid"`
	version.Build
	// Foreground is set under "rondo serve", which stays up and resumes
	// interrupted loops by itself.
	Foreground bool `json:"foreground"`
	// Service is set if the service is installed, which starts a server at each login.
	Service bool `json:"service"`
	// Working is set while stopping it would interrupt something.
	Working bool `json:"working"`
}

// NeedsService reports whether nothing starts the server again after a restart. Whoever runs "rondo serve" sees to that themselves.
func (s Status) NeedsService() bool { return !s.Foreground && !s.Service }

// The operations on the server itself.
var (
	ServerStatus = define("server.status", "Describe the server", people, func(c call, _ None) (Status, error) {
		return c.Status(), nil
	})
	ServerStop = define("server.stop", "Save all running work, and exit", people, func(c call, _ None) (None, error) {
		c.Stop()
		return None{}, nil
	})
)

// AgentQuery gives the environment to look at agents in. Without one it is the server's.
type AgentQuery struct {
	Env []string `json:"env,omitempty"`
}

// The operations on the machine that the server runs on.
var (
	Agents = define("server.agents", "List the agents, with their models and efforts", people,
		func(c call, in AgentQuery) ([]registry.Report, error) {
			return c.Ops.Agents(c, in.Env)
		})
	Prune = define("server.prune", "Remove what finished loops no longer need, and measure the rest", people,
		func(c call, in ops.Pruning) (ops.Pruned, error) {
			return c.Ops.Prune(c, in), nil
		})
	Doctor = define("server.doctor", "Examine git, the sandbox, the config and the agents", people,
		func(c call, in AgentQuery) ([]ops.Finding, error) {
			return c.Ops.Doctor(c, in.Env), nil
		})
)
