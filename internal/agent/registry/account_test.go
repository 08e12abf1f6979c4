package registry

import (
	"fmt"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
)

func TestAccountIsReadFromTheAgentsFiles(t *testing.T) {
	for name, c := range map[string]struct{ file, content string }{
		"claude": {".claude.json", `{"oauthAccount": {"accountUuid": %q}}`},
		"codex":  {".codex/auth.json", `{"tokens": {"account_id": %q}}`},
		"gemini": {".gemini/google_accounts.json", `{"active": %q, "old": []}`},
	} {
		a, err := Find(name)
		if err != nil {
			t.Fatal(err)
		}
		home := t.TempDir()
		for _, account := range []string{"", "work", "private"} {
			gittest.At(t, home).Write(gittest.Files{c.file: fmt.Sprintf(c.content, account)})
			if got := a.Account([]string{"HOME=" + home}); got != account {
				t.Errorf("%s is signed in to %q, want %q", name, got, account)
			}
		}
	}
}
