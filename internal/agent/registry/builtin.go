package registry

import (
	"github.com/rondo/rondo/internal/agent/acp"
	"github.com/rondo/rondo/internal/agent/claude"
	"github.com/rondo/rondo/internal/agent/codex"
)

// Builtin returns the agents that have a name of their own, in order of preference.
func Builtin() []Agent {
	return []Agent{
		{
			Name: "claude", Install: "npm install -g @anthropic-ai/claude-code",
			SignIn:      "run `claude auth login`, or set a valid ANTHROPIC_API_KEY",
			ReportsCost: true, ReportsTokens: true, ToolsVisible: true,
			driver: claude.Driver{}, state: claude.State, login: claude.LoginFile, renew: claude.Renew, billing: claudeBilling,
		},
		{
			Name: "codex", Install: "npm install -g @openai/codex",
			SignIn:        "run `codex login`",
			ReportsTokens: true, ToolsVisible: true,
			driver: codex.Driver{}, state: codex.State, login: codex.LoginFile, renew: codex.Renew, billing: codexBilling,
		},
		{
			Name: "opencode", Install: "npm install -g opencode-ai",
			SignIn: "run `opencode auth login`",
			// Its count of tokens is that of a turn's last request alone.
			ReportsCost: true, ToolsVisible: true,
			driver: acp.OpenCode{}, state: acp.OpenCodeState,
		},
		{
			Name: "gemini", Install: "npm install -g @google/gemini-cli",
			SignIn:        "run `gemini` and sign in, or set a valid GEMINI_API_KEY",
			ReportsTokens: true, ToolsVisible: true,
			driver: acp.Gemini{}, state: acp.GeminiState, billing: geminiBilling,
		},
	}
}

// Names returns the names of the built-in agents.
func Names() (names []string) {
	for _, a := range Builtin() {
		names = append(names, a.Name)
	}
	return names
}
