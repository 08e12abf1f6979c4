package registry

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/account"
)

func TestWhatAnAgentSignsInWith(t *testing.T) {
	const codexKeys = "model_provider = 'a'\n[model_providers.b]\nenv_key = 'GH_TOKEN'\n[model_providers.a]\nenv_key = 'GITHUB_TOKEN'"
	for _, tc := range []struct{ agent, model, variable, file, text, want string }{
		{agent: "claude", variable: "CLAUDE_CODE_USE_VERTEX=1", want: "gcloud"},
		{agent: "claude", variable: "CLAUDE_CODE_USE_BEDROCK=0"},
		{agent: "claude", file: ".claude/settings.json", text: `{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}`, want: "aws"},
		{agent: "cmd:./mine", variable: "CLAUDE_CODE_USE_BEDROCK=1"},
		{agent: "codex", file: ".codex/config.toml", text: `model_provider = "amazon-bedrock"`, want: "aws"},
		{agent: "codex", variable: "GITHUB_TOKEN=x", file: ".codex/config.toml", text: codexKeys, want: "GITHUB_TOKEN=x"},
		{agent: "codex", file: ".codex/config.toml", text: `cli_auth_credentials_store = "keyring"`, want: account.SessionBus},
		{agent: "gemini", file: ".gemini/settings.json", text: `{"security": {"auth": {"selectedType": "vertex-ai"}}}`, want: "gcloud"},
		{agent: "opencode", model: "google-vertex/flash", want: "gcloud"},
		{
			agent: "opencode", file: ".config/opencode/opencode.jsonc", want: "aws",
			text: "{\n// \"model\": \"google-vertex/flash\",\n\"model\": \"amazon-bedrock/sonnet\"}",
		},
	} {
		home := t.TempDir()
		if tc.file != "" {
			file := filepath.Join(home, tc.file)
			if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(tc.text), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		loan := Agent{Name: tc.agent}.SignsInWith([]string{"HOME=" + home, tc.variable}, tc.model)
		loan.With = slices.DeleteFunc(loan.With, func(with string) bool { return with == account.Keychain })
		if got := strings.Join(append(loan.With, loan.Variables...), " "); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}
