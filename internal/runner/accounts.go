package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/account"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/transcript"
)

// closeAccounts takes the person's logins and services out of a sandboxed site, but for those that are lent.
func (s *Site) closeAccounts(settings config.Config) error {
	if !s.place.Permission.Sandboxed() {
		return nil
	}
	// A step that needs the env_file has been refused already if that cannot be read.
	setAside, _ := settings.Env()
	s.person = account.Person{Env: s.Env, UID: os.Getuid(), Glob: glob}
	// In the person's own checkout a commit had better fail than go unsigned.
	s.person.StopsSigning = s.place.Dir != s.place.Project && s.person.SignsCommits(state.Read)
	s.loan = account.Loan{With: slices.Concat(settings.With, s.place.With), Variables: slices.Concat(setAside, s.place.Vars)}
	if s.person.Close(s.loan).Lends(account.GitHub) {
		s.person.Env = withGitHubToken(s.Env, s.place.Env)
	}
	if logins := s.person.RegistryLogins(state.Read); logins != "" {
		s.person.RegistryNetrc = filepath.Join(s.layout.Temp, ".netrc")
		if err := os.WriteFile(s.person.RegistryNetrc, []byte(logins), 0o600); err != nil {
			return fmt.Errorf("copy the logins of package registries: %w", err)
		}
	}
	s.lend(s.loan)
	return nil
}

func (s *Site) lend(loan account.Loan) {
	s.layout.Accounts = s.person.Close(loan)
	s.Env = s.layout.Accounts.Env
}

// withOwnLogin returns the site as an agent has it, with the accounts open that it signs in with.
// They stay closed to setup steps and checks.
func (s *Site) withOwnLogin(a registry.Agent, model string) *Site {
	own := *s
	if s.place.Permission.Sandboxed() {
		own.lend(s.loan.And(a.SignsInWith(s.person.Env, model)))
	}
	return &own
}

// Accounts says what is closed to setup steps and checks.
func (s *Site) Accounts() account.Access { return s.layout.Accounts }

// showWatcher passes on what the agent and its tools print, but not what they were told to do.
func showWatcher(closed *account.Watcher, e transcript.Entry) {
	switch e.Kind {
	case transcript.Text, transcript.Output:
		_, _ = io.WriteString(closed, e.Text)
	case transcript.ToolEnd, transcript.Notice:
		_, _ = io.WriteString(closed, "\n"+e.Text+"\n")
	default:
	}
}

func glob(pattern string) []string {
	if _, err := os.Stat(pattern); err == nil {
		return []string{pattern}
	}
	found, _ := filepath.Glob(pattern)
	return found
}

// keyringTime is how long gh gets to read its token. A locked keyring waits for a password.
const keyringTime = 10 * time.Second

// withGitHubToken adds to env the token that gh keeps in the desktop's keyring. The other way
// to it is the session bus, which would open every login in that keyring.
func withGitHubToken(env, own []string) []string {
	dir := filepath.Join(proc.Getenv(own, "HOME"), ".config", "gh")
	if base := proc.Getenv(own, "XDG_CONFIG_HOME"); base != "" {
		dir = filepath.Join(base, "gh")
	}
	if moved := proc.Getenv(own, "GH_CONFIG_DIR"); moved != "" {
		dir = moved
	}
	hosts, _ := os.ReadFile(filepath.Join(dir, "hosts.yml"))
	inKeyring := strings.Contains(string(hosts), "github.com:") && !strings.Contains(string(hosts), "oauth_token:")
	if !inKeyring || proc.Getenv(own, "GH_TOKEN")+proc.Getenv(own, "GITHUB_TOKEN") != "" {
		return env
	}
	ctx, cancel := context.WithTimeout(context.Background(), keyringTime)
	defer cancel()
	var out strings.Builder
	exit, err := proc.Run(ctx, proc.Command{Args: []string{"gh", "auth", "token", "--hostname", "github.com"}, Dir: "/", Env: own}, &out)
	if token := strings.Fields(out.String()); err == nil && exit.Code == 0 && len(token) == 1 {
		return proc.Setenv(env, "GH_TOKEN="+token[0])
	}
	return env // gh will say in the step that it is signed out.
}
