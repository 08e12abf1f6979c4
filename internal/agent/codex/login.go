package codex

import (
	"bytes"
	"context"
	"encoding/base64"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/rondo/rondo/internal/account"
	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/proc"
)

// noRenewal keeps Codex from renewing its login. Codex takes no lock for that and gives no
// sign of it, so two of them could send the same refresh token, and none could be ended safely.
const noRenewal = "CODEX_REFRESH_TOKEN_URL_OVERRIDE=" + agent.NoRenewal

// usualTokenLife is how long Codex uses an access token that names no expiry.
const usualTokenLife = 8 * 24 * time.Hour

// LoginFile holds the tokens, unless the keyring does.
func LoginFile(env []string) string { return filepath.Join(Folder.Path(env), "auth.json") }

// SignsInWith returns the person's other accounts that Codex's own login needs.
func SignsInWith(env []string, _ string) (loan account.Loan) {
	var config struct {
		Provider  string `toml:"model_provider"`
		Providers map[string]struct {
			Key string `toml:"env_key"`
		} `toml:"model_providers"`
	}
	_ = toml.Unmarshal(state.Read(filepath.Join(Folder.Path(env), "config.toml")), &config) // Codex reports a broken file.
	if strings.HasPrefix(config.Provider, "amazon-bedrock") {
		loan.With = append(loan.With, account.AWS)
	}
	if key := config.Providers[config.Provider].Key; key != "" {
		loan.Variables = append(loan.Variables, key+"="+proc.Getenv(env, key))
	}
	if usesKeyring(env) && state.Read(LoginFile(env)) == nil {
		loan.With = append(loan.With, account.SessionBus)
	}
	return loan
}

// RenewalDue reports whether the token in LoginFile is in the last tenth of its life, or past it.
func RenewalDue(env []string) bool {
	return renewalDue(state.Read(LoginFile(env)), time.Now())
}

func renewalDue(file []byte, now time.Time) bool {
	var login struct {
		Renewed time.Time `json:"last_refresh"`
		Tokens  struct {
			Access  string `json:"access_token"`
			Refresh string `json:"refresh_token"`
		}
	}
	stdio.Decode(file, &login)
	if login.Tokens.Refresh == "" || login.Renewed.IsZero() {
		return false
	}
	expires, ok := expiry(login.Tokens.Access)
	if !ok {
		expires = login.Renewed.Add(usualTokenLife)
	}
	return now.After(expires.Add(-expires.Sub(login.Renewed) / 10))
}

// expiry reads the "exp" claim of a JSON web token.
func expiry(token string) (time.Time, bool) {
	_, rest, _ := strings.Cut(token, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	payload, _ := base64.RawURLEncoding.DecodeString(encoded)
	var claims struct{ Exp int64 }
	stdio.Decode(payload, &claims)
	return time.Unix(claims.Exp, 0), claims.Exp > 0
}

// Renew has Codex renew its login, with no thread.
func Renew(ctx context.Context, o agent.Options) error {
	before := state.Read(LoginFile(o.Env))
	s, err := connect(ctx, o)
	if err != nil {
		return err
	}
	defer s.Close()
	if !bytes.Equal(before, state.Read(LoginFile(o.Env))) {
		return nil // As it starts, Codex renews a token that it knows to have run out.
	}
	return s.rpc.Call(ctx, "account/read", stdio.Object{"refreshToken": true}, nil)
}
