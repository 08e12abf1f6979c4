package registry

import (
	"path/filepath"

	"github.com/rondo/rondo/internal/agent/acp"
	"github.com/rondo/rondo/internal/agent/claude"
	"github.com/rondo/rondo/internal/agent/codex"
)

// Account identifies the account that the agent is signed in to, for comparing only. It is empty if the agent's files do
// not say. The files are read because a running agent names its account only as it starts.
func (a Agent) Account(env []string) string {
	if a.account == nil {
		return ""
	}
	return a.account(env)
}

func claudeAccount(env []string) string {
	var file struct {
		OauthAccount struct{ AccountUUID, OrganizationUUID string }
	}
	read(claude.AccountFile(env), &file)
	return file.OauthAccount.AccountUUID + file.OauthAccount.OrganizationUUID
}

func codexAccount(env []string) string {
	var file struct {
		Tokens struct {
			AccountID string `json:"account_id"`
		}
	}
	read(codex.LoginFile(env), &file)
	return file.Tokens.AccountID
}

func geminiAccount(env []string) string {
	var file struct{ Active string }
	read(filepath.Join(acp.GeminiFolder.Path(env), "google_accounts.json"), &file)
	return file.Active
}
