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
)

// Folder is where Codex keeps its settings, sessions and login.
var Folder = state.Folder{Variable: "CODEX_HOME", Usual: ".codex", History: []string{
	"sessions", "archived_sessions", "history.jsonl", "session_index.jsonl", databases, "sqlite", "db-backups", "memories*",
	"log", "shell_snapshots", "attachments", "generated_images", "worktrees", ".codex-global-state.json*",
	// This is no history, but the tokens of MCP servers: a sealed Codex would renew them and lose the new ones.
	".credentials.json",
}, Rewritten: []string{"installation_id"}}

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
	if store := configured(env, "cli_auth_credentials_store"); store == "keyring" || store == "auto" {
		// The keyring has the login under the folder's real path.
		s.Set(Folder.Variable + "=" + Folder.Path(env))
	}
	return nil
}
