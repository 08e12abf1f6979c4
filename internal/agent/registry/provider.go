package registry

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/account"
	"github.com/rondo/rondo/internal/agent/acp"
	"github.com/rondo/rondo/internal/agent/claude"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/proc"
)

// SignsInWith returns the person's accounts that the agent needs to reach its model, as on Bedrock. It
// reads only the person's own settings: a project's, which an agent can write, must lend nothing.
func (a Agent) SignsInWith(env []string, model string) (all account.Loan) {
	for _, b := range a.named() {
		all = all.And(b.signsInWith(env, model))
		if b.usesKeychain {
			all.With = append(all.With, account.Keychain)
		}
	}
	return all
}

// claudeManagedSettings are where an organisation sets variables for Claude Code.
var claudeManagedSettings = []string{
	"/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json",
}

var claudeClouds = []struct{ variable, account string }{
	{"CLAUDE_CODE_USE_BEDROCK", account.AWS}, {"CLAUDE_CODE_USE_MANTLE", account.AWS}, {"CLAUDE_CODE_USE_ANTHROPIC_AWS", account.AWS},
	{"CLAUDE_CODE_USE_VERTEX", account.GCloud}, {"CLAUDE_CODE_USE_FOUNDRY", account.Azure},
}

func claudeProvider(env []string, _ string) (loan account.Loan) {
	var settings struct{ Env map[string]json.RawMessage }
	for _, file := range append([]string{filepath.Join(claude.Folder.Path(env), "settings.json")}, claudeManagedSettings...) {
		read(file, &settings)
	}
	for _, cloud := range claudeClouds {
		if isOn(cmp.Or(strings.Trim(string(settings.Env[cloud.variable]), `"`), proc.Getenv(env, cloud.variable))) {
			loan.With = append(loan.With, cloud.account)
		}
	}
	return loan
}

func geminiProvider(env []string, _ string) (loan account.Loan) {
	dir := acp.GeminiFolder.Path(env)
	switch way := commentedSetting(state.Read(filepath.Join(dir, "settings.json")), "selectedType"); {
	case way == "vertex-ai", way == "" && isOn(proc.Getenv(env, "GOOGLE_GENAI_USE_VERTEXAI")):
		loan.With = []string{account.GCloud}
	case way == "gemini-api-key" && firstSet(env, "GEMINI_API_KEY") == "":
		// A key that was typed into Gemini CLI is in the keyring, unless there was none to keep it in.
		if state.Read(filepath.Join(dir, "gemini-credentials.json")) == nil && state.Read(filepath.Join(dir, ".env")) == nil {
			loan.With = []string{account.SessionBus}
		}
	}
	return loan
}

func openCodeProvider(env []string, model string) (loan account.Loan) {
	sources := [][]byte{[]byte(proc.Getenv(env, "OPENCODE_CONFIG_CONTENT")), state.Read(proc.Getenv(env, "OPENCODE_CONFIG"))}
	for _, file := range state.In(acp.OpenCodeSettings.Path(env), "opencode.jsonc", "opencode.json", "config.json") {
		sources = append(sources, state.Read(file))
	}
	for _, text := range sources {
		model = cmp.Or(model, commentedSetting(text, "model"))
	}
	switch provider, _, _ := strings.Cut(model, "/"); provider {
	case "amazon-bedrock":
		loan.With = []string{account.AWS}
	case "google-vertex", "google-vertex-anthropic":
		loan.With = []string{account.GCloud}
	case "github-models":
		loan.Variables = []string{"GITHUB_TOKEN=" + proc.Getenv(env, "GITHUB_TOKEN")}
	case "gitlab":
		loan.Variables = []string{"GITLAB_TOKEN=" + proc.Getenv(env, "GITLAB_TOKEN")}
	}
	return loan
}

// commentedSetting returns the first text under a key in JSON that may have comments.
func commentedSetting(file []byte, key string) string {
	found := regexp.MustCompile(`(?m)(?:^|[{,])\s*"` + key + `"\s*:\s*"([^"]*)"`).FindSubmatch(file)
	if found == nil {
		return ""
	}
	return string(found[1])
}

func isOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value))
}
