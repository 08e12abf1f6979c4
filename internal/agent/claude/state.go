package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/proc"
)

// Folder is where Claude Code keeps its sessions and its login. The file
// ~/.claude.json is left out on purpose: it is rewritten with no lock, and turns
// work without writing it.
var Folder = state.Folder{Variable: "CLAUDE_CONFIG_DIR", Usual: ".claude", History: []string{
	"projects", "history.jsonl", "file-history", "plans", "tasks", "todos", "teams", "jobs", "sessions", "session-env",
	"shell-snapshots", "paste-cache", "image-cache", "uploads", "agent-memory", "backups", "debug", "telemetry",
	"usage-data", "feedback*", "daemon*", "*logs", "*.log", "*.db",
},
	Sessions: []string{"projects", "file-history", "plans", "tasks"},
	Scratch:  []string{"rm-guard", "cache", "statsig", "*.lock", "*locks"},
	Settings: []string{
		"settings.json", "settings.local.json", ".claude.json", "CLAUDE.md", "rules", "skills", "commands", "agents", "hooks", "plugins",
		"output-styles", "shell-snapshots", "session-env", "*.md", "*.sh", "*.py", "*.js",
	},
}

// State is all that Claude Code keeps.
var State = state.State{Folders: []state.Folder{Folder}, Elsewhere: historyElsewhere, Adapt: adapt}

// AccountFile holds the account and the person's MCP servers.
func AccountFile(env []string) string {
	return filepath.Join(cmp.Or(proc.Getenv(env, Folder.Variable), proc.Getenv(env, "HOME")), ".claude.json")
}

func historyElsewhere(env []string) []string {
	home := proc.Getenv(env, "HOME")
	var settings struct{ AutoMemoryDirectory, PlansDirectory string }
	_ = json.Unmarshal(state.Read(filepath.Join(Folder.Path(env), "settings.json")), &settings)
	history := []string{
		state.Expand(env, settings.AutoMemoryDirectory), state.Expand(env, settings.PlansDirectory),
		proc.Getenv(env, "CLAUDE_CODE_DEBUG_LOGS_DIR"),
		filepath.Join(proc.Getenv(env, "CLAUDE_CODE_TMPDIR"), "claude-"+strconv.Itoa(os.Getuid())),
		filepath.Join(cmp.Or(proc.Getenv(env, "XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "claude-cli-nodejs"),
		filepath.Join(home, "Library/Caches/claude-cli-nodejs"),
	}
	// A second account usually has a folder such as ~/.claude-work, and an alias.
	for _, dir := range state.In(home, ".claude[-_]*") {
		history = append(history, state.In(dir, Folder.History...)...)
	}
	return history
}

func adapt(env []string, s *state.StandIn) error {
	// The login is looked for in the real place, be that a file or the keychain.
	// Its locks can be taken there only if the folder is open, so Claude Code
	// does not start a renewal that it could not save.
	if !setsLoginVariable(env) {
		s.Set(loginVariable + "=" + proc.Getenv(env, Folder.Variable))
	}
	s.Env = proc.Unsetenv(s.Env, "CLAUDE_CODE_DISABLE_AUTH_REFRESH_LOCK")
	// The person's own folder for the output of commands is hidden. On macOS that is in /tmp, whatever TMPDIR says.
	s.Set("CLAUDE_CODE_TMPDIR=" + proc.Getenv(env, "TMPDIR"))
	if err := os.Symlink(AccountFile(env), AccountFile(s.Env)); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	dir := Folder.Path(s.Env)
	if err := cmp.Or(blockLock(dir+".lock"), blockLock(filepath.Join(dir, renewalLock))); err != nil {
		return err
	}
	servers := oauthServers(env)
	switch {
	case servers == nil || s.OpensFolders:
	case s.UsesServers:
		s.Set(loginVariable + "=" + dir)
		lock := func() func() { return LockRenewals(env) }
		s.Tokens = append(s.Tokens, &state.Tokens{Actual: LoginFile(env), Copy: LoginFile(s.Env), Key: "mcpOAuth", Lock: lock})
	default:
		return disableServers(servers, filepath.Join(dir, "settings.json"))
	}
	return nil
}

// blockLock stops a version that looks for its login in the stand-in from renewing it
// there, which would spend the person's. A lock is a folder, and a stale one is
// removed: a file that looks stale fails both at once.
func blockLock(path string) error {
	if err := state.Replace(path, nil); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, time.Unix(1, 0))
}

// oauthServers returns the MCP servers whose tokens are in the login file. Those Claude Code
// does renew with no lock, and would lose if it could not save them.
func oauthServers(env []string) (servers []stdio.Object) {
	var login struct {
		MCPOAuth map[string]struct{ ServerURL, RefreshToken string }
	}
	_ = json.Unmarshal(state.Read(LoginFile(env)), &login)
	for _, server := range login.MCPOAuth {
		if server.RefreshToken != "" {
			servers = append(servers, stdio.Object{"serverUrl": server.ServerURL})
		}
	}
	return servers
}

// disableServers turns MCP servers off in a stand-in's settings.
func disableServers(off []stdio.Object, settingsFile string) error {
	var own struct{ DeniedMCPServers []stdio.Object }
	var settings stdio.Object
	text := state.Read(settingsFile)
	stdio.Decode(text, &own)
	stdio.Decode(text, &settings)
	if settings == nil {
		settings = stdio.Object{}
	}
	settings["deniedMcpServers"] = append(own.DeniedMCPServers, off...)
	text, _ = json.Marshal(settings)
	return state.Replace(settingsFile, text)
}
