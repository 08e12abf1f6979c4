package registry

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
)

// folder makes a folder of executable files.
func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func find(t *testing.T, name string) Agent {
	a, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestAWrongNameSaysWhatIsRight(t *testing.T) {
	for name, want := range map[string]string{
		"cluade": "claude, codex, opencode, gemini, acp:COMMAND, cmd:COMMAND", "": "claude", "sh:ls": "cmd:COMMAND",
		"cmd:": "names no command", "acp:": "names no command",
	} {
		if _, err := Find(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestTheFirstInstalledIsByPreference(t *testing.T) {
	path := "PATH=" + folder(t, map[string]string{"gemini": ""}) + ":" + folder(t, map[string]string{"codex": "", "claude/a": ""})
	if a, err := First([]string{path}); err != nil || a.Name != "codex" || len(Installed([]string{path})) != 2 {
		t.Errorf("got %q, %v", a.Name, err)
	}
	if _, err := First(nil); err == nil || !strings.Contains(err.Error(), "npm install -g @openai/codex") {
		t.Errorf("got %v", err)
	}
}

func TestAnAgentThatCannotStartSaysWhy(t *testing.T) {
	for _, c := range []struct {
		name, script string
		end          loop.End
		cause        string
	}{
		{"codex", "", loop.EndUnavailable, "npm install -g @openai/codex"},
		{"acp:nonesuch", "", loop.EndUnavailable, "nonesuch"},
		{"claude", "echo unknown option >&2; exit 2", loop.EndFailed, "unknown option"},
		{"gemini", "exit 41", loop.EndLogin, "GEMINI_API_KEY"},
		{"gemini", "exit 55", loop.EndSetup, "GEMINI_CLI_TRUST_WORKSPACE"},
		{"opencode", `echo "password of ${#OPENCODE_SERVER_PASSWORD}" >&2`, loop.EndFailed, "password of 26"},
	} {
		files := map[string]string{"bash": "#!/bin/sh\nexec /bin/sh \"$@\""}
		if c.script != "" {
			files[c.name] = "#!/bin/sh\n" + c.script
		}
		env := []string{"PATH=" + folder(t, files), "OPENCODE_SERVER_PASSWORD=weak"}
		_, err := find(t, c.name).Open(t.Context(), agent.Options{Dir: t.TempDir(), Env: env, Launch: agent.Unconfined})
		if err == nil || agent.ResultOf(err).End != c.end || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s, %q: got %v", c.name, c.script, err)
		}
		p := find(t, c.name).Probe(t.Context(), proc.Command{Dir: t.TempDir(), Env: env}, spec.Profile{}).Problem
		if p == nil || p.End != c.end || p.Fix == "" {
			t.Errorf("%s, %q: the probe found %+v", c.name, c.script, p)
		}
	}
}

func TestStateFolders(t *testing.T) {
	env := []string{"HOME=/h", "CODEX_HOME=/c", "XDG_DATA_HOME=/d"}
	for name, want := range map[string][]string{
		"claude": {"/h/.claude"}, "codex": {"/c"}, "gemini": {"/h/.gemini"},
		"opencode":             {"/d/opencode", "/h/.local/state/opencode", "/h/.config/opencode"},
		"acp:claude-agent-acp": {"/h/.claude"}, "cmd:./mine.sh": nil,
	} {
		if got := find(t, name).StateFolders(env); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBilling(t *testing.T) {
	const key = "sk-the-value"
	signedIn := folder(t, map[string]string{
		".claude/.credentials.json": `{"claudeAiOauth":{"accessToken":"x"}}`,
		".codex/auth.json":          `{"tokens":{"access_token":"x"}}`,
		".gemini/oauth_creds.json":  `{}`,
		".gemini/settings.json":     `{"security":{"auth":{"selectedType":"oauth-personal"}}}`,
	})
	for _, c := range []struct{ name, variable, want string }{
		{"claude", "ANTHROPIC_API_KEY", "will bill that key"},
		{"codex", "OPENAI_API_KEY", "will use your subscription"},
		{"gemini", "GEMINI_API_KEY", "will use your subscription"},
	} {
		a, set := find(t, c.name), c.variable+"="+key
		got := a.Billing([]string{"HOME=" + signedIn, set})
		if !strings.Contains(got, c.want) || !strings.Contains(got, c.variable) || strings.Contains(got, key) {
			t.Errorf("%s: got %q", c.name, got)
		}
		if got := a.Billing([]string{"HOME=" + signedIn}) + a.Billing([]string{"HOME=" + t.TempDir(), set}); got != "" {
			t.Errorf("%s, with only one of the two: got %q", c.name, got)
		}
	}
}
