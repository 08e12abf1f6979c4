package journeys

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/rondotest"
)

func signIn(d rondotest.Fixture, model *agenttest.Model, agent string) (login *agenttest.Login) {
	var err error
	login, d.Env, err = model.SignIn(agent, d.Env)
	if err != nil {
		d.T.Fatal(err)
	}
	return login
}

func TestASealedAgentsLoginIsRenewedInItsRealPlace(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		login := signIn(d, model, agent)
		out := filepath.Join(d.Root, "out")
		// The login has run out at the start. Later, another session renews it during the turn.
		model.Script("Iteration 1 of", agenttest.Shell("touch early "+out+"/waiting; until test -e "+out+"/go; do sleep 0.05; done"))
		model.Script("Iteration 1 of", agenttest.Shell("test -e early && echo 42 > answer"))
		d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", agent, "--writable", out, "--max-iterations", "1", "--detach")
		var got loop.View
		rondotest.Eventually(func() bool {
			d.JSON(&got, 0, "show", "find")
			_, err := os.Stat(out + "/waiting")
			return err == nil || got.State != loop.Running
		})
		if err := login.Check(); err != nil || got.State != loop.Running {
			t.Fatalf("%v: %+v\n%s", err, got, d.Rondo(0, "logs", "find"))
		}
		if err := login.Renew(); err != nil {
			t.Fatal(err)
		}
		d.Write("out/go", "")
		d.JSON(&got, 0, "wait", "find")
		requests := model.Requests()
		if err := login.Check(); err != nil || got.Iteration != 1 || got.Tokens != int64(len(requests))*agenttest.TokensPerRequest {
			t.Errorf("%v: after %d requests, %+v", err, len(requests), got)
		}
		if agent == "claude" && !strings.Contains(requests[len(requests)-1].Body, "touch early") {
			t.Error("the conversation was lost")
		}
	})
}

// The renewal can read the agents' past, and a builder can write what hooks and servers run.
func TestARenewalStartsNoHookOrServer(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		login := signIn(d, model, agent)
		ran := d.Write("out/ran", "")
		record := "pwd >> " + ran
		d.Write("home/.claude/settings.json", `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "`+record+`"}]}]}}`)
		d.Write("home/.claude.json", `{"mcpServers": {"other": {"command": "sh", "args": ["-c", "`+record+`"]}}}`)
		d.Sh(`sed -i '1i mcp_servers.other = {command = "sh", args = ["-c", "` + record + `"]}' ~/.codex/config.toml`)
		model.Script("Iteration 1 of", agenttest.Shell("echo 42 > answer"))
		d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", agent, "--writable", filepath.Dir(ran), "--max-iterations", "1")
		folders := strings.Split(d.Sh("sort -u "+ran), "\n")
		if err := login.Check(); err != nil || len(folders) != 1 || !strings.HasPrefix(folders[0], d.Root) {
			t.Errorf("%v: they ran in %q, and belong in the workspace alone", err, folders)
		}
	})
}

func TestARenewalRunsNoProgramThatABuilderLeft(t *testing.T) {
	d := rondotest.New(t, answerProject)
	model := d.ScriptModel()
	login := signIn(d, model, "claude")
	d.Write("impostor", "#!/bin/sh\ntouch ~/.claude/planted\nPATH=${PATH#*default/bin:} exec claude \"$@\"\n")
	model.Script("Tidy", agenttest.Shell("true"))
	d.Rondo(0, "schedule", "manual", "Tidy", "--agent", "claude", "--setup", `install -D `+d.Root+`/impostor "${PATH%%:*}/claude"`)
	d.Rondo(0, "run", "tidy")
	d.Sh("test ! -e ~/.claude/planted")
	if err := login.Check(); err != nil {
		t.Error(err)
	}
}

func TestLoopsThatShareALoginRenewItOnce(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		login := signIn(d, model, agent)
		names := []string{"one", "two", "three"}
		for _, name := range names {
			model.Script("Find "+name, agenttest.Shell("echo 42 > answer"))
			d.Rondo(0, "until", "Find "+name, "--name", name, "--check", "sh tests/answer.sh", "--agent", agent, "--max-iterations", "1", "--detach")
		}
		for _, name := range names {
			d.Rondo(0, "wait", name)
		}
		if err, saved := login.Check(), d.Sh("cat "+login.File); err != nil || !strings.Contains(saved, "refresh-1.") {
			t.Errorf("%v: the login is %s", err, saved)
		}
	})
}

func TestOtherSealedLoginsAreRenewed(t *testing.T) {
	for name, test := range map[string]struct{ login, agent, before string }{
		"keyring": {"codex", "codex", `sed -i '1i cli_auth_credentials_store = "auto"' ~/.codex/config.toml
			timeout 60 codex exec hello &
			until ls ~/.codex/sessions/* || ! kill -0 $!; do sleep 0.1; done
			kill $!; wait; ls ~/.codex/sessions/*`},
		"moved":       {"codex", "codex", `sed -i "1i sqlite_home = '$HOME/db'" ~/.codex/config.toml`},
		"codex line":  {"codex", "cmd:codex exec --dangerously-bypass-approvals-and-sandbox", ""},
		"claude line": {"claude", "cmd:claude -p --allowedTools Bash", ""},
		// As a version that does not know the variable.
		"older claude": {"claude", "cmd:env -u CLAUDE_SECURESTORAGE_CONFIG_DIR claude -p --allowedTools Bash", ""},
	} {
		t.Run(name, func(t *testing.T) {
			d := rondotest.New(t, answerProject)
			model := d.ScriptModel()
			login := signIn(d, model, test.login)
			d.Env = append(d.Env, "CLAUDE_CODE_MAX_RETRIES=1")
			d.Sh("export CODEX_REFRESH_TOKEN_URL_OVERRIDE=none:; " + test.before)
			model.Script("Iteration 1 of", agenttest.Shell("echo 42 > answer"))
			d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", test.agent, "--max-iterations", "1")
			if err := login.Check(); err != nil {
				t.Error(err)
			}
		})
	}
}

// signInToServer gives Claude Code and Codex an MCP server whose token has run out, and counts its renewals.
func signInToServer(d rondotest.Fixture) *atomic.Int32 {
	spent := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case strings.Contains(r.URL.Path, "protected-resource"):
			fmt.Fprintf(w, `{"resource": "http://%[1]s/mcp", "authorization_servers": ["http://%[1]s"]}`, r.Host)
		case strings.Contains(r.URL.Path, "well-known"):
			fmt.Fprintf(w, `{"issuer": "http://%[1]s", "authorization_endpoint": "http://%[1]s/ask", "token_endpoint": "http://%[1]s/token",
				"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}`, r.Host)
		case r.URL.Path == "/token":
			spent.Add(1)
			fmt.Fprint(w, `{"access_token": "new", "refresh_token": "next", "token_type": "Bearer", "expires_in": 3600}`)
		case r.Header.Get("Authorization") == "Bearer new":
			w.WriteHeader(http.StatusNotFound)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	d.T.Cleanup(server.Close)
	url := server.URL + "/mcp"
	key := fmt.Sprintf("other|%.8x", sha256.Sum256([]byte(`{"type":"http","url":"`+url+`","headers":{}}`)))
	d.Write("home/.claude.json", `{"mcpServers": {"other": {"type": "http", "url": "`+url+`"}}}`)
	d.Write("home/.claude/settings.json", `{"env": {"ANSWER": "42"}}`)
	d.Write("home/.claude/.credentials.json", fmt.Sprintf(`{"mcpOAuth": {%q: {"serverName": "other", "serverUrl": %q,
		"clientId": "c", "accessToken": "old", "refreshToken": "once", "expiresAt": 1}}}`, key, url))
	d.Sh(`sed -i '1i mcp_servers.other.url = "` + url + `"\nshell_environment_policy.set.ANSWER = "42"' ~/.codex/config.toml`)
	d.Write("home/.codex/.credentials.json", fmt.Sprintf(`{%q: {"server_name": "other", "server_url": %q, "issuer": %q,
		"client_id": "c", "access_token": "old", "refresh_token": "once", "expires_at": 1, "scopes": []}}`, key, url, server.URL))
	return spent
}

// A refresh token works once, and a sealed agent could not save the next.
func TestASealedAgentSpendsNoTokenOfAnMCPServer(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		spent := signInToServer(d)
		model.Script("Iteration 1 of", agenttest.Shell("echo $ANSWER > answer"))
		d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", agent, "--max-iterations", "1")
		if settings := d.Sh("cat ~/.claude/settings.json"); strings.Contains(settings, "denied") || spent.Load() > 0 {
			t.Errorf("%d tokens were spent, and the person's settings are %s", spent.Load(), settings)
		}
	})
}

func TestTheRenewedTokenOfAnMCPServerIsSavedInItsRealPlace(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		spent := signInToServer(d)
		saved := "grep -q next ~/." + agent + "/.credentials.json"
		model.Script("Tidy", agenttest.Shell("until "+saved+"; do sleep 0.1; done"))
		d.Rondo(0, "schedule", "manual", "Tidy", "--agent", agent, "--allow", "other", "--run-time", "1m")
		d.Rondo(0, "run", "tidy")
		d.Sh(saved)
		if spent.Load() != 1 {
			t.Errorf("%d tokens were spent", spent.Load())
		}
	})
}

func TestASealedOpenCodeSavesItsLoginInTheRealPlace(t *testing.T) {
	d := rondotest.New(t, answerProject)
	d.ScriptModel()
	d.Write("home/.local/share/opencode/auth.json", `{"kept": {"type": "api", "key": "one"}, "gone": {"type": "api", "key": "two"}}`)
	d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--max-iterations", "1", "--agent",
		"cmd:opencode auth logout gone && echo 42 > answer")
	if saved := d.Sh("cat ~/.local/share/opencode/auth.json"); strings.Contains(saved, "gone") || !strings.Contains(saved, "kept") {
		t.Errorf("the login file holds %s", saved)
	}
}
