package claude

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/proc"
)

const (
	// loginVariable moves the login and its lock out of Folder. If it is set and empty, they are in ~/.claude.
	loginVariable = "CLAUDE_SECURESTORAGE_CONFIG_DIR"
	// renewalLock is a folder that Claude Code makes before it renews its login, and removes
	// once the new tokens are saved. It touches the folder every five seconds meanwhile.
	renewalLock = ".oauth_refresh.lock"
	// staleLockAge is the age from which the lock is taken to be that of a process that died.
	staleLockAge = 15 * time.Second
)

func setsLoginVariable(env []string) bool {
	return !slices.Equal(env, proc.Unsetenv(env, loginVariable))
}

func loginFolder(env []string) string {
	if setsLoginVariable(env) {
		env = proc.Setenv(env, Folder.Variable+"="+proc.Getenv(env, loginVariable))
	}
	return Folder.Path(env)
}

// LoginFile holds the tokens, unless the keychain does.
func LoginFile(env []string) string { return filepath.Join(loginFolder(env), ".credentials.json") }

// renewalMargin is inside the five minutes before its end from which Claude Code renews a token.
const renewalMargin = 4 * time.Minute

// RenewalDue reports whether the token in LoginFile is the one in use, and is about to run out.
func RenewalDue(env []string) bool {
	var login struct {
		ClaudeAiOauth struct {
			RefreshToken string
			ExpiresAt    int64
		}
	}
	stdio.Decode(state.Read(LoginFile(env)), &login)
	token := login.ClaudeAiOauth
	return !outranked(env) && token.RefreshToken != "" && token.ExpiresAt > 0 && time.Until(time.UnixMilli(token.ExpiresAt)) < renewalMargin
}

// outranked reports whether a variable signs Claude Code in, and not its login file.
func outranked(env []string) bool {
	return slices.ContainsFunc([]string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX",
	}, func(name string) bool { return proc.Getenv(env, name) != "" })
}

// LockRenewals takes Claude Code's own lock, as agent.Options.LockRenewals describes. A grace
// would not do: after SIGTERM, Claude Code gives a renewal two seconds at most.
func LockRenewals(env []string) (unlock func()) {
	lock := filepath.Join(loginFolder(env), renewalLock)
	for deadline := time.Now().Add(agent.RenewalTime); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		err := os.Mkdir(lock, 0o700)
		if err == nil {
			return func() { _ = os.Remove(lock) }
		}
		if !errors.Is(err, fs.ErrExist) || isStale(lock) {
			break
		}
	}
	return func() {}
}

func isStale(lock string) bool {
	info, err := os.Lstat(lock)
	return err == nil && time.Since(info.ModTime()) > staleLockAge
}

// markExpired ends the life of the access token in LoginFile. Older versions renew
// only a token that their file calls expired, even if the service has refused it.
func markExpired(env []string) error {
	if outranked(env) || RenewalDue(env) {
		return nil
	}
	defer LockRenewals(env)()
	var file, token map[string]json.RawMessage
	stdio.Decode(state.Read(LoginFile(env)), &file)
	stdio.Decode(file["claudeAiOauth"], &token)
	if token["refreshToken"] == nil {
		return nil
	}
	token["expiresAt"] = json.RawMessage("1")
	file["claudeAiOauth"], _ = json.Marshal(token) // Both were decoded from JSON.
	text, _ := json.Marshal(file)
	return home.Save(LoginFile(env), text)
}

// Renew has Claude Code renew a login that is due or was refused, with no model request,
// and with no hook, plugin or MCP server.
func Renew(ctx context.Context, o agent.Options) error {
	if err := markExpired(o.Env); err != nil {
		return err
	}
	s, err := open(ctx, o, "--safe-mode")
	if err != nil {
		return err
	}
	defer s.Close()
	// This request needs a valid token, so its answer comes after the renewal is saved.
	return s.call(ctx, "get_usage", nil)
}
