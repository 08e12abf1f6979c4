package codex

import (
	"path/filepath"
	"regexp"

	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/proc"
)

const (
	databases   = "*.sqlite*"
	databaseDir = "CODEX_SQLITE_HOME"
	// serverTokens is the file that holds the OAuth tokens of MCP servers, unless the keyring does.
	serverTokens = ".credentials.json"
)

// Folder is where Codex keeps its settings, sessions and login.
var Folder = state.Folder{Variable: "CODEX_HOME", Usual: ".codex", History: []string{
	"sessions", "archived_sessions", "history.jsonl", "session_index.jsonl", databases, "sqlite", "db-backups", "memories*",
	"log", "shell_snapshots", "attachments", "generated_images", "worktrees", ".codex-global-state.json*",
	// This is no history, but Codex would renew what a link to it holds, and lose the new tokens.
	serverTokens,
},
	Sessions:  []string{"sessions"},
	Scratch:   []string{"tmp", ".tmp", "cache", "*locks"},
	Settings:  []string{"config.toml", "hooks.json", "AGENTS.md", "AGENTS.override.md", "rules", "skills", "prompts", "plugins", "*.toml"},
	Rewritten: []string{"installation_id"},
}

// State is all that Codex keeps.
var State = state.State{Folders: []state.Folder{Folder}, Elsewhere: historyElsewhere, Adapt: adapt}

// configured returns a string from the person's config.toml.
func configured(env []string, key string) string {
	line := regexp.MustCompile(`(?m)^\s*` + key + `\s*=\s*["'](.*?)["']`)
	if found := line.FindSubmatch(state.Read(filepath.Join(Folder.Path(env), "config.toml"))); found != nil {
		return string(found[1])
	}
	return ""
}

func usesKeyring(env []string) bool {
	store := configured(env, "cli_auth_credentials_store")
	return store == "keyring" || store == "auto"
}

func historyElsewhere(env []string) []string {
	var history []string
	add := func(dir string, patterns ...string) {
		dir = state.Expand(env, dir)
		if filepath.IsAbs(dir) {
			history = append(history, state.In(dir, patterns...)...)
		} else if dir != "" {
			history = append(history, state.In(filepath.Join(Folder.Path(env), dir), patterns...)...)
		}
	}
	add(proc.Getenv(env, databaseDir), databases)
	add(configured(env, "sqlite_home"), databases)
	add(configured(env, "log_dir"), "codex*.log*", "session-*.jsonl")
	for _, dir := range state.In(proc.Getenv(env, "HOME"), ".codex[-_]*") {
		add(dir, Folder.History...)
	}
	return history
}

func adapt(env []string, s *state.StandIn) error {
	// Making its databases anew would double the time that Codex takes to start.
	s.Set(databaseDir + "=" + s.Kept)
	// A refresh token works once, and the next one could not be saved from here.
	s.Set(noRenewal)
	if usesKeyring(env) {
		// The keyring has the login under the folder's real path.
		s.Set(Folder.Variable + "=" + Folder.Path(env))
		s.Writable = append(s.Writable, state.In(Folder.Path(env), "*locks")...)
		return nil
	}
	if actual := filepath.Join(Folder.Path(env), serverTokens); s.UsesServers && state.Read(actual) != nil {
		s.Tokens = append(s.Tokens, &state.Tokens{Actual: actual, Copy: filepath.Join(Folder.Path(s.Env), serverTokens)})
	}
	return nil
}
