package acp

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/wire"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

// Gemini runs the gemini on the PATH.
type Gemini struct{}

// GeminiFolder is where Gemini CLI keeps its settings, sessions and login.
func GeminiFolder(env []string) string {
	return filepath.Join(cmp.Or(proc.Getenv(env, "GEMINI_CLI_HOME"), proc.Getenv(env, "HOME")), ".gemini")
}

// Open starts Gemini CLI and a session in it.
func (Gemini) Open(ctx context.Context, o agent.Options) (agent.Session, error) {
	args := []string{"--acp"}
	for _, dir := range o.Folders {
		args = append(args, "--include-directories="+dir)
	}
	// Nobody is there to sign in, so it must not open a browser for that.
	child, err := wire.Start(o, []string{"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_SANDBOX=false", "NO_BROWSER=1"}, "gemini", args...)
	if err != nil {
		return nil, err
	}
	return open(ctx, child, o, dialect{
		exits: map[int]*agent.Failure{
			41: agent.Fail(loop.EndLogin, "gemini is not signed in"),
			55: agent.Fail(loop.EndSetup, "gemini does not trust %s, even with GEMINI_CLI_TRUST_WORKSPACE=true; allow it in its settings", o.Dir),
		},
		// It cannot be told to keep no transcript. File names hold the start of the ID.
		forget: func(id string, _ []string) {
			wire.Forget(GeminiFolder(o.Env), id, "tmp/*/ID", "tmp/*/chats/ID", "tmp/*/tool-outputs/session-ID")
			wire.Forget(GeminiFolder(o.Env), id[:min(len(id), 8)], "tmp/*/chats/session-*-ID.json*")
		},
	})
}
