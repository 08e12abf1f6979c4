package registry

import (
	"strings"

	"github.com/rondo/rondo/internal/agent/state"
)

// named returns the built-in agent that this is, or those that its shell line
// names, so that "cmd:codex exec" and "acp:claude-agent-acp" can start.
func (a Agent) named() []Agent {
	var named []Agent
	for _, b := range Builtin() {
		if strings.Contains(a.Name, b.Name) {
			named = append(named, b)
		}
	}
	return named
}

// StateFolders returns the real folders of the agent when it runs with env. Create them before the sandbox is made.
func (a Agent) StateFolders(env []string) []string {
	var folders []string
	for _, b := range a.named() {
		folders = append(folders, b.state.Paths(env)...)
	}
	return folders
}

// History returns where all built-in agents save or log their sessions, for
// a person whose environment is env.
func History(env []string) []string {
	var history []string
	for _, b := range Builtin() {
		history = append(history, b.state.History(env)...)
	}
	return history
}

// StandIn fills a stand-in, whose Env is the agent's real environment, with what lets the agent
// work while its settings cannot be written, and its History perhaps not read.
func (a Agent) StandIn(s state.StandIn) (state.StandIn, error) {
	env := s.Env
	for _, b := range a.named() {
		if err := s.Add(b.state, env); err != nil {
			return s, err
		}
	}
	return s, nil
}
