package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
)

// Claude Code spends its refresh token once it has the lock, so it must be able to write both that and the Keychain.
func TestOnAMacClaudeCodeCanRenewItsLoginAndChecksCannotReadIt(t *testing.T) {
	claude, _ := registry.Find("claude")
	for _, sealed := range []bool{false, true} {
		h, env := trialHost(t)
		h.system = "darwin"
		user := proc.Getenv(env, "HOME")
		for _, name := range []string{"claude", "swift"} {
			if err := os.WriteFile(filepath.Join(user, name), nil, 0o700); err != nil {
				t.Fatal(err)
			}
		}
		site, err := h.Prepare(Place{
			ID: "x", Project: t.TempDir(), Dir: t.TempDir(), Permission: spec.Edits, Env: proc.Setenv(env, "PATH="+user), Sealed: sealed,
		})
		if err != nil {
			t.Fatal(err)
		}
		standIn, policy, err := site.withOwnLogin(claude, "").sandboxFor(claude, Options{Ephemeral: true})
		if err != nil {
			t.Fatal(err)
		}
		const keychain = "Library/Keychains/login.keychain-db"
		for name, want := range map[string][2]bool{
			keychain: {true, true}, ".claude/.oauth_refresh.lock": {true, true}, ".claude/.credentials.json": {true, true},
			".claude/settings.json": {true, false}, ".claude/projects/old.jsonl": {!sealed, !sealed},
		} {
			path := filepath.Join(user, name)
			if got := [2]bool{policy.CanRead(path), policy.CanWrite(path)}; got != want {
				t.Errorf("sealed is %v, and for %s read and write are %v", sealed, name, got)
			}
		}
		if dir := proc.Getenv(standIn.Env, "CLAUDE_CODE_TMPDIR"); dir != h.Temp("x") {
			t.Errorf("the output of its commands goes to %q", dir)
		}
		if swift, _ := proc.LookPath("swift", site.Env); !strings.HasPrefix(swift, h.Temp("x")) {
			t.Errorf("swift is %q, and not its wrapper", swift)
		}
		if checks, err := site.Policy(); err != nil || checks.CanRead(filepath.Join(user, keychain)) {
			t.Errorf("a check can read the Keychain (%v)", err)
		}
	}
}
