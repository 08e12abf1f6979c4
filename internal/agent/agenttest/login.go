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

// Login is a subscription of Claude Code or Codex, with the service that renews
// it. As with the real ones, each refresh token works once.
type Login struct {
	// File is where the agent has it.
	File string
	// Delay is how long the service takes to answer, once it has spent the old
	// refresh token. An agent that is ended in that time loses the login.
	Delay time.Duration
	// Renewing gets a value when that time begins.
	Renewing chan struct{}

	codex          bool
	service, proxy *httptest.Server

	mu sync.Mutex
	// pair numbers the tokens, and reused counts the spent ones that were sent again.
	pair, reused int
	// expired says that the latest access token has run out.
	expired bool
}

// SignIn signs "claude" or "codex" in, with a token that has run out, and returns
// what replaces env. From then on the model takes only the latest token.
func (m *Model) SignIn(name string, env []string) (*Login, []string, error) {
	home := proc.Getenv(env, "HOME")
	l := &Login{
		File: filepath.Join(home, ".claude/.credentials.json"), Delay: time.Second, Renewing: make(chan struct{}, 1),
		codex: name == "codex", expired: true,
	}
	l.service = httptest.NewUnstartedServer(http.HandlerFunc(l.serve))
	l.service.Config.ErrorLog = log.New(io.Discard, "", 0)
	l.service.StartTLS()
	l.proxy = httptest.NewServer(http.HandlerFunc(l.tunnel))
	m.mu.Lock()
	defer m.mu.Unlock()
	m.login = l
	if !l.codex {
		// Claude Code's service has a fixed address, so a proxy leads it here.
		env = proc.Setenv(proc.Unsetenv(env, "CLAUDE_CODE_OAUTH_TOKEN"), "HTTPS_PROXY="+l.proxy.URL, "NO_PROXY=127.0.0.1", "NODE_TLS_REJECT_UNAUTHORIZED=0")
		return l, env, errors.Join(os.MkdirAll(filepath.Dir(l.File), 0o700), l.save(time.Unix(1, 0)))
	}
	l.File = filepath.Join(home, ".codex/auth.json")
	config := strings.Replace(fmt.Sprintf(codexConfig, m.URL), `env_key = "SCRIPTED_KEY"`, "requires_openai_auth = true", 1)
	err := os.WriteFile(filepath.Join(home, ".codex/config.toml"), []byte(config), 0o644)
	return l, proc.Setenv(env, "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+l.proxy.URL+"/token"), errors.Join(err, l.save(time.Unix(1, 0)))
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
	login := object{"claudeAiOauth": object{
		"accessToken": l.token("access"), "refreshToken": l.token("refresh"), "expiresAt": until.UnixMilli(),
		"scopes": []string{"user:inference", "user:profile"}, "subscriptionType": "max",
	}}
	if l.codex {
		login = object{"auth_mode": "chatgpt", "last_refresh": until.Add(-time.Hour).UTC(), "tokens": object{
			"id_token": "e30.e30.x", "access_token": l.token("access"), "refresh_token": l.token("refresh"), "account_id": "dummy",
		}}
	}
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
