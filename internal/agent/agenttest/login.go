package agenttest

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/proc"
)

// Login is an agent's subscription, with the service that renews
// it. As with the real ones, each refresh token works once.
type Login struct {
	// File is where the agent has it.
	File string
	// Delay is how long the service takes to answer, once it has spent the old
	// refresh token. An agent that is ended in that time loses the login.
	Delay time.Duration
	// Renewing gets a value when that time begins.
	Renewing chan struct{}

	agent          string
	service, proxy *httptest.Server

	mu sync.Mutex
	// pair numbers the tokens, and reused counts the spent ones that were sent again.
	pair, reused int
	// expired says that the latest access token has run out.
	expired bool
}

// SignIn signs "claude", "codex" or "opencode" in, with a token that has run out, and returns what
// replaces env. From then on the model takes only the latest token. OpenCode can renew its
// login, but its requests then no longer reach the model.
func (m *Model) SignIn(name string, env []string) (*Login, []string, error) {
	l := &Login{Delay: time.Second, Renewing: make(chan struct{}, 1), agent: name, expired: true}
	l.service = httptest.NewUnstartedServer(http.HandlerFunc(l.serve))
	l.service.Config.ErrorLog = log.New(io.Discard, "", 0)
	l.service.StartTLS()
	l.proxy = httptest.NewServer(http.HandlerFunc(l.tunnel))
	m.mu.Lock()
	defer m.mu.Unlock()
	m.login = l

	home := proc.Getenv(env, "HOME")
	// Only Codex lets its service's address be changed, so a proxy leads the others here.
	proxied := proc.Setenv(env, "HTTPS_PROXY="+l.proxy.URL, "NO_PROXY=127.0.0.1", "NODE_TLS_REJECT_UNAUTHORIZED=0")
	var err error
	switch name {
	case "claude":
		l.File = filepath.Join(home, ".claude/.credentials.json")
		env = proc.Unsetenv(proxied, "CLAUDE_CODE_OAUTH_TOKEN")
	case "codex":
		l.File = filepath.Join(home, ".codex/auth.json")
		env = proc.Setenv(env, "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+l.proxy.URL+"/token")
		config := strings.Replace(fmt.Sprintf(codexConfig, m.URL), `env_key = "SCRIPTED_KEY"`, "requires_openai_auth = true", 1)
		err = os.WriteFile(filepath.Join(home, ".codex/config.toml"), []byte(config), 0o644)
	case "opencode":
		l.File = filepath.Join(home, ".local/share/opencode/auth.json")
		env = proc.Unsetenv(proxied, "OPENCODE_DISABLE_DEFAULT_PLUGINS")
		config := `{"autoupdate": false, "share": "disabled", "enabled_providers": ["openai"]}`
		err = os.WriteFile(filepath.Join(home, ".config/opencode/opencode.json"), []byte(config), 0o644)
	}
	return l, env, errors.Join(err, os.MkdirAll(filepath.Dir(l.File), 0o700), l.save(time.Unix(1, 0)))
}

// Renew does what another session of the person's would.
func (l *Login) Renew() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pair++
	l.expired = false
	return l.save(time.Now().Add(time.Hour))
}

// Expire makes the access token run out, as its file then says.
func (l *Login) Expire() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expired = true
	return l.save(time.Unix(1, 0))
}

// Revoke makes the model refuse the access token, which its file still calls valid.
func (l *Login) Revoke() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expired = true
}

// Check returns an error unless the file has the latest tokens, and no spent one
// was sent again.
func (l *Login) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	saved, err := os.ReadFile(l.File)
	if err == nil && (l.reused > 0 || !strings.Contains(string(saved), l.token("refresh"))) {
		err = fmt.Errorf("%d spent tokens were sent, %s is the valid one, and the file holds %s", l.reused, l.token("refresh"), saved)
	}
	return err
}

func (l *Login) token(kind string) string { return fmt.Sprintf("dummy-%s-%d.", kind, l.pair) }

func (l *Login) save(until time.Time) error {
	access, refresh := l.token("access"), l.token("refresh")
	login := map[string]object{
		"claude": {"claudeAiOauth": object{
			"accessToken": access, "refreshToken": refresh, "expiresAt": until.UnixMilli(),
			"scopes": []string{"user:inference", "user:profile"}, "subscriptionType": "max",
		}},
		"codex": {"auth_mode": "chatgpt", "last_refresh": until.Add(-time.Hour).UTC(), "tokens": object{
			"id_token": "e30.e30.x", "access_token": access, "refresh_token": refresh, "account_id": "dummy",
		}},
		"opencode": {"openai": object{"type": "oauth", "access": access, "refresh": refresh, "expires": until.UnixMilli()}},
	}[l.agent]
	return errors.Join(os.WriteFile(l.File+".new", []byte(encode(login)), 0o600), os.Rename(l.File+".new", l.File))
}

func (l *Login) serve(w http.ResponseWriter, r *http.Request) {
	if !strings.HasSuffix(r.URL.Path, "/token") {
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	l.mu.Lock()
	defer l.mu.Unlock()
	if !strings.Contains(string(body), l.token("refresh")) {
		l.reused++
		sendJSON(w, http.StatusBadRequest, object{"error": "invalid_grant"})
		return
	}
	l.pair++
	l.expired = false
	select {
	case l.Renewing <- struct{}{}:
	default:
	}
	time.Sleep(l.Delay)
	sendJSON(w, http.StatusOK, object{
		"access_token": l.token("access"), "refresh_token": l.token("refresh"), "expires_in": 3600, "scope": "user:inference user:profile",
	})
}

// tunnel is a proxy that leads to the service, whichever host is asked for.
func (l *Login) tunnel(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		l.serve(w, r)
		return
	}
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	service, err := net.Dial("tcp", l.service.Listener.Addr().String())
	if err != nil {
		return
	}
	defer service.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, service) }()
	_, _ = io.Copy(service, client)
}

func (l *Login) close() {
	l.proxy.Close()
	l.service.Close()
}

// refuses reports whether a request lacks the latest token of the model's login.
func (m *Model) refuses(r *http.Request) bool {
	m.mu.Lock()
	l := m.login
	m.mu.Unlock()
	if l == nil {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.expired || r.Header.Get("Authorization") != "Bearer "+l.token("access")
}
