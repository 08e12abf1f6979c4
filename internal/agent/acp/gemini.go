package acp

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
)

// Gemini runs the gemini on the PATH.
type Gemini struct{}

// GeminiFolder is where Gemini CLI keeps its settings, sessions and login.
var GeminiFolder = state.Folder{
	Variable: "GEMINI_CLI_HOME", Name: ".gemini",
	History:   []string{"tmp", "history", "projects.json*", "antigravity*"},
	Sessions:  []string{"tmp", "history"},
	Settings:  []string{"settings.json", "trustedFolders.json", ".env", "GEMINI.md", "policies", "skills", "commands", "agents", "extensions"},
	Rewritten: []string{"mcp-oauth-tokens.json", "a2a-oauth-tokens.json", "gemini-credentials.json"},
}

// GeminiState is all that Gemini CLI keeps.
var GeminiState = state.State{
	Folders: []state.Folder{GeminiFolder},
	// That is where it keeps its sessions when it runs in its own sandbox on macOS.
	Elsewhere: func(env []string) []string { return []string{state.Expand(env, "~/.cache/.gemini")} },
	Adapt: func(env []string, s *state.StandIn) error {
		return copyImports(GeminiFolder.Path(env), GeminiFolder.Path(s.Env))
	},
}

// copyImports replaces a stand-in's links to what the person's instructions import,
// since Gemini CLI refuses an import that leads out of its folder. It follows no link.
func copyImports(actual, standIn string) error {
	imports := regexp.MustCompile(`@(?:\./)?([^\s/]+)`)
	for _, instructions := range state.In(actual, "*.md") {
		for _, found := range imports.FindAllSubmatch(state.Read(instructions), -1) {
			from, to := filepath.Join(actual, string(found[1])), filepath.Join(standIn, string(found[1]))
			info, err := os.Lstat(from)
			if target, _ := os.Readlink(to); err != nil || target != from {
				continue
			}
			switch {
			case info.IsDir():
				err = os.Remove(to)
				if err == nil {
					err = os.CopyFS(to, os.DirFS(from))
				}
			case info.Mode().IsRegular() && filepath.Ext(from) == ".md":
				err = os.Remove(to)
				if err == nil {
					err = os.WriteFile(to, state.Read(from), 0o600)
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Open starts Gemini CLI and a session in it.
func (Gemini) Open(ctx context.Context, o agent.Options) (agent.Session, error) {
	args := []string{"--acp"}
	for _, dir := range o.Folders {
		args = append(args, "--include-directories="+dir)
	}
	// Nobody is there to sign in, so it must not open a browser for that.
	vars := []string{"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_SANDBOX=false", "NO_BROWSER=1"}
	if o.Ephemeral {
		// A third of its start goes on starting Node again with a larger heap, which one turn does not need.
		vars = append(vars, "GEMINI_CLI_NO_RELAUNCH=true")
		// It takes a second to exit, and has nothing to lose: Google's refresh token does not change.
		o = stdio.WithGrace(o, 25*time.Millisecond)
	}
	child, err := stdio.Start(o, vars, "gemini", args...)
	if err != nil {
		return nil, err
	}
	child.SkipGraceAfterTurn()
	return open(ctx, child, o, dialect{
		exits: map[int]*agent.Failure{
			41: agent.Fail(loop.EndLogin, "gemini is not signed in"),
			55: agent.Fail(loop.EndSetup, "gemini does not trust %s, even with GEMINI_CLI_TRUST_WORKSPACE=true; allow it in its settings", o.Dir),
		},
		// It cannot be told to keep no transcript. File names hold the start of the ID.
		removeSession: func(id string, _ []string) {
			stdio.RemoveSessionFiles(GeminiFolder.Path(o.Env), id, "tmp/*/ID", "tmp/*/chats/ID", "tmp/*/tool-outputs/session-ID")
			stdio.RemoveSessionFiles(GeminiFolder.Path(o.Env), id[:min(len(id), 8)], "tmp/*/chats/session-*-ID.json*")
		},
	})
}
