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
			ReportsCost: true, ReportsTokens: true, ToolsVisible: true, ExpandsSkills: true,
			usesKeychain: true,
			driver:       claude.Driver{}, state: claude.State, local: claudeLocal,
			billing: claudeBilling, account: claudeAccount, signsInWith: claudeProvider,
			login:  &login{file: claude.LoginFile, renew: claude.Renew, lockRenewals: claude.LockRenewals, due: claude.RenewalDue},
			Oldest: "2.1.265", olderFault: "it can lose your login if it is told to exit while it renews it",
		},
		{
			Name: "codex", Install: "npm install -g @openai/codex",
			SignIn:        "run `codex login`",
			ReportsTokens: true, ToolsVisible: true, ExpandsSkills: true,
			usesKeychain: true,
			driver:       codex.Driver{}, state: codex.State, local: codexLocal,
			billing: codexBilling, account: codexAccount, signsInWith: codex.SignsInWith,
			login:  &login{file: codex.LoginFile, renew: codex.Renew, neverRenews: true, due: codex.RenewalDue},
			Oldest: "0.144.6", olderFault: "it has not been tested for keeping your login",
		},
		{
			Name: "opencode", Install: "npm install -g opencode-ai",
			SignIn: "run `opencode auth login`",
			// Its count of tokens is that of a turn's last request alone.
			ReportsCost: true, ToolsVisible: true,
			driver: acp.OpenCode{}, state: acp.OpenCodeState, local: openCodeLocal, signsInWith: openCodeProvider,
		},
		{
			Name: "gemini", Install: "npm install -g @google/gemini-cli",
			SignIn:        "run `gemini` and sign in, or set a valid GEMINI_API_KEY",
			ReportsTokens: true, ToolsVisible: true,
			usesKeychain: true,
			driver:       acp.Gemini{}, state: acp.GeminiState, local: geminiLocal,
			billing: geminiBilling, account: geminiAccount, signsInWith: geminiProvider,
			Oldest: "0.72.0", olderFault: "it does not report its tool calls, its tokens, or which MCP server a call goes to",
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
