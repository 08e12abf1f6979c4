package agenttest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/machinetest"
)

// Names lists the real agents.
var Names = registry.Names()

// Find returns the folder of the pinned binaries, which `.ci/install-agents DIR`
// makes and RONDO_TEST_AGENTS=DIR names. Agents elsewhere are never used.
func Find() (bin string, err error) {
	dir := os.Getenv("RONDO_TEST_AGENTS")
	if dir == "" {
		return "", fmt.Errorf("the real agents are not installed: run .ci/install-agents DIR, and set RONDO_TEST_AGENTS=DIR")
	}
	bin, err = filepath.Abs(filepath.Join(dir, "bin"))
	for _, name := range Names {
		if _, err := os.Stat(filepath.Join(bin, name)); err != nil {
			return "", fmt.Errorf("RONDO_TEST_AGENTS: %w; run .ci/install-agents %s", err, dir)
		}
	}
	return bin, err
}

// Bin is Find for a test.
func Bin(t testing.TB) string {
	t.Helper()
	bin, err := Find()
	if err != nil && os.Getenv("RONDO_TEST_AGENTS") == "" {
		machinetest.Lacks(t, err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return bin
}

// OlderBin is Bin for the older versions that `.ci/install-agents` also installs.
func OlderBin(t testing.TB) string {
	t.Helper()
	dir := filepath.Dir(Bin(t))
	bin := filepath.Join(dir, "older", "bin")
	if _, err := os.Stat(bin); err != nil {
		machinetest.Lacks(t, "the older agents are not installed: run .ci/install-agents "+dir)
	}
	return bin
}

const codexConfig = `model_provider = "scripted"
check_for_update_on_startup = false
chatgpt_base_url = "%[1]s/backend-api/"
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "%[1]s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`

const openCodeConfig = `{
  "autoupdate": false, "share": "disabled", "model": "scripted/small", "enabled_providers": ["scripted"],
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "dummy"},
    "models": {
      "small": {"limit": {"context": 1000000, "output": 8000}, "cost": {"input": 1, "output": 5}},
      "large": {"limit": {"context": 1000000, "output": 8000}, "cost": {"input": 3, "output": 15},
        "variants": {"low": {"reasoningEffort": "low"}, "high": {"reasoningEffort": "high"}}}}}}}`

const geminiSettings = `{
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
  "model": {"name": "gemini-3.8-flash"}, "security": {"auth": {"selectedType": "gemini-api-key"}}}`

// Env fills an empty folder to be HOME, and returns a whole environment in
// which all four agents in bin use this model, with dummy keys and with
// telemetry and updates off. Nothing of this process's environment is in it.
// Claude Code has a subscription, whose limits come with a reset time.
func (m *Model) Env(bin, home string) ([]string, error) {
	for path, text := range map[string]string{
		".codex/config.toml":             fmt.Sprintf(codexConfig, m.URL),
		".config/opencode/opencode.json": fmt.Sprintf(openCodeConfig, m.URL),
		".gemini/settings.json":          geminiSettings,
		"tmp/.keep":                      "",
	} {
		path = filepath.Join(home, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return nil, err
		}
	}
	return []string{
		"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + home, "TMPDIR=" + filepath.Join(home, "tmp"), "SHELL=/bin/bash",
		"DO_NOT_TRACK=1", "NO_BROWSER=1", "AWS_EC2_METADATA_DISABLED=true", "METADATA_SERVER_DETECTION=none",

		"ANTHROPIC_BASE_URL=" + m.URL, "CLAUDE_CODE_OAUTH_TOKEN=dummy-subscription", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1", "DISABLE_GROWTHBOOK=1",

		"SCRIPTED_KEY=dummy-codex-key",

		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_PURE=1", "npm_config_offline=true",

		"GOOGLE_GEMINI_BASE_URL=" + m.URL, "GEMINI_API_KEY=dummy-gemini-key", "GEMINI_TELEMETRY_ENABLED=false",
	}, nil
}
