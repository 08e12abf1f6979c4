package registry

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/rondo/rondo/internal/agent/acp"
	"github.com/rondo/rondo/internal/agent/claude"
	"github.com/rondo/rondo/internal/agent/codex"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/proc"
)

// Billing says which will be billed when env holds an API key and the agent
// also has a subscription login. Otherwise it is empty. It starts no program,
// and names the key's variable, never its value.
func (a Agent) Billing(env []string) string {
	if a.billing == nil {
		return ""
	}
	return a.billing(env)
}

func keyPays(name, variable string) string {
	return variable + " is set, so " + name + " will bill that key and not your subscription; unset it to use the subscription"
}

func subscriptionPays(name, variable string) string {
	return variable + " is set, but " + name + " will use your subscription and not bill that key"
}

func claudeBilling(env []string) string {
	key := firstSet(env, "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY")
	if key == "" || firstSet(env, "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY") != "" {
		return ""
	}
	// On macOS the tokens are in the keychain, and only the account is in a file.
	var login struct{ ClaudeAiOauth, OauthAccount *struct{} }
	read(claude.LoginFile(env), &login)
	read(claude.AccountFile(env), &login)
	if login.ClaudeAiOauth == nil && login.OauthAccount == nil && firstSet(env, "CLAUDE_CODE_OAUTH_TOKEN") == "" {
		return ""
	}
	return keyPays("claude", key)
}

// Codex's app server reads no key from the environment.
func codexBilling(env []string) string {
	key := firstSet(env, "CODEX_API_KEY", "OPENAI_API_KEY")
	var login struct {
		Mode   string `json:"auth_mode"`
		Tokens *struct{}
	}
	read(codex.LoginFile(env), &login)
	if key == "" || login.Tokens == nil || strings.EqualFold(login.Mode, "apikey") {
		return ""
	}
	return subscriptionPays("codex", key)
}

// Gemini CLI uses the way of signing in that its settings name.
func geminiBilling(env []string) string {
	key := firstSet(env, "GEMINI_API_KEY")
	if _, err := os.Stat(filepath.Join(acp.GeminiFolder.Path(env), "oauth_creds.json")); key == "" || err != nil {
		return ""
	}
	var settings struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	read(filepath.Join(acp.GeminiFolder.Path(env), "settings.json"), &settings)
	switch settings.Security.Auth.SelectedType {
	case "oauth-personal":
		return subscriptionPays("gemini", key)
	case "gemini-api-key":
		return key + " is set and chosen in gemini's settings, so that key will be billed; change it with /auth in gemini"
	}
	return ""
}

func firstSet(env []string, names ...string) string {
	for _, name := range names {
		if proc.Getenv(env, name) != "" {
			return name
		}
	}
	return ""
}

// read decodes a file if it can: one that is missing or broken holds no login.
func read(path string, into any) { _ = json.Unmarshal(state.Read(path), into) }
