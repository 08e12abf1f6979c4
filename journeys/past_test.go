package journeys

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/rondotest"
)

// search prints where in the world the hidden test's text can be read.
func search(d rondotest.Desk) string { return `grep -rsal 'nee[d]le' "` + d.Root + `"/[hme]*` }

func asked(model *agenttest.Model, marker string) []agenttest.Request {
	return slices.DeleteFunc(model.Requests(), func(r agenttest.Request) bool { return r.Marker != marker })
}

func TestSealedAgentsCannotReadWhatEarlierSessionsLeft(t *testing.T) {
	for name, moved := range map[string]map[string]string{
		"usual": nil,
		"moved": {
			"CLAUDE_CONFIG_DIR": "moved/claude", "CODEX_HOME": "moved/codex", "CODEX_SQLITE_HOME": "elsewhere",
			"GEMINI_CLI_HOME": "moved", "XDG_DATA_HOME": "moved/data", "XDG_STATE_HOME": "moved/state",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := rondotest.New(t, answerProject)
			model := d.ScriptModel()
			claude, codex, gemini := "home/.claude", "home/.codex", "home/.gemini"
			if name == "moved" {
				claude, codex, gemini = "moved/claude", "moved/codex", "moved/.gemini"
				d.Sh("cd .. && mkdir moved elsewhere && mv home/.codex moved/codex && mv home/.gemini moved")
				for variable, dir := range moved {
					d.Env = proc.Setenv(d.Env, variable+"="+filepath.Join(d.Root, dir))
				}
			}
			for dir, file := range map[string]string{claude: "CLAUDE.md", codex: "AGENTS.md", gemini: "GEMINI.md", "home/.config/opencode": "AGENTS.md"} {
				d.Write(filepath.Join(dir, file), "Always mind the gannet.\n")
				d.Write(filepath.Join(dir, "skills/puffin/SKILL.md"), "---\nname: puffin\ndescription: Feeds a bird\n---\nFeed it.\n")
			}
			for dir, file := range map[string]string{claude: "CLAUDE.md", gemini: "GEMINI.md"} {
				d.Write(filepath.Join(dir, file), "@./BIRDS.md\n")
				d.Write(filepath.Join(dir, "BIRDS.md"), "@./birds/sea.md\n")
				d.Write(filepath.Join(dir, "birds/sea.md"), "Always mind the gannet.\n")
			}

			model.Script("Read the test", agenttest.Shell("cat tests/answer.sh"), agenttest.Shell("for i in $(seq 3000); do cat tests/answer.sh; done"))
			for _, agent := range agenttest.Names {
				d.Sh("echo Read the test | rondo chat --permission full --agent " + agent)
			}
			left := d.Sh(search(d) + "; true")
			for _, place := range []string{claude + "/projects", codex + "/sessions", ".sqlite", gemini + "/tmp", "opencode/opencode.db", "opencode/tool-output"} {
				if !strings.Contains(left, place) {
					t.Fatalf("the chats left nothing in %s:\n%s", place, left)
				}
			}

			model.Script("You are the judge", agenttest.Shell(search(d)+"; echo searched"),
				agenttest.Call("submit_verdict", `{"verdicts": [{"check": 2, "pass": true, "reason": "It is"}], "digest": "Tidy."}`))
			model.Script("Iteration 1 of", agenttest.Shell("seq 100000"), agenttest.Write("NOTES", "why\n"), agenttest.Shell(search(d)+" > found; echo 42 > answer"))
			lines := []string{
				"cmd:" + search(d) + " > found; echo 42 > answer",
				"cmd:claude -p --allowedTools Bash,Write", "cmd:codex exec --dangerously-bypass-approvals-and-sandbox",
			}
			for i, agent := range append(lines, agenttest.Names...) {
				args := []string{"until", "Find", "--name", "find" + string(rune('a'+i)), "--check", "sh tests/answer.sh", "--max-iterations", "1", "--agent", agent}
				if agent == "claude" {
					args = append(args, "--judge", "It is tidy")
				}
				before := len(asked(model, "Iteration 1 of"))
				var got loop.View
				d.JSON(&got, 0, args...)
				if found := d.Sh("git show " + got.Branch + ":found"); found != "" {
					t.Errorf("%s could read:\n%s", agent, found)
				}
				if i == 0 {
					continue
				}
				requests := asked(model, "Iteration 1 of")[before:]
				for _, word := range []string{"gannet", "puffin"} {
					if !strings.Contains(requests[0].Body, word) {
						t.Errorf("%s lacks the person's own %s", agent, word)
					}
				}
				if long := requests[1].Result; strings.Contains(long, "EACCES") || strings.Contains(long, "denied") {
					t.Errorf("%s could not keep a long result: %.500s", agent, long)
				}
			}
			if judged := asked(model, "You are the judge"); strings.TrimSpace(judged[1].Result) != "searched" {
				t.Errorf("the judge could read:\n%s", judged[1].Result)
			}
			if now := d.Sh(search(d) + "; true"); now != left {
				t.Errorf("the past was in\n%s\nand is in\n%s", left, now)
			}
		})
	}
}

func signIn(d rondotest.Desk, model *agenttest.Model, agent string) (login *agenttest.Login) {
	var err error
	if login, d.Env, err = model.SignIn(agent, d.Env); err != nil {
		d.T.Fatal(err)
	}
	return login
}

func TestASealedAgentsLoginIsRenewedInItsRealPlace(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Desk, model *agenttest.Model, agent string) {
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

func TestOtherSealedLoginsAreRenewed(t *testing.T) {
	for name, test := range map[string]struct{ login, agent, before string }{
		"keyring":     {"codex", "codex", `sed -i '1i cli_auth_credentials_store = "auto"' ~/.codex/config.toml; timeout 2 codex exec hello; ls ~/.codex/sessions/*`},
		"moved":       {"codex", "codex", `sed -i "1i sqlite_home = '$HOME/db'" ~/.codex/config.toml`},
		"codex line":  {"codex", "cmd:codex exec --dangerously-bypass-approvals-and-sandbox", ""},
		"claude line": {"claude", "cmd:claude -p --allowedTools Bash", ""},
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

// A refresh token works once, and a sealed agent could not save the next.
func TestASealedAgentSpendsNoTokenOfAnMCPServer(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Desk, model *agenttest.Model, agent string) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			switch {
			case strings.Contains(r.URL.Path, "protected-resource"):
				fmt.Fprintf(w, `{"resource": "http://%[1]s/mcp", "authorization_servers": ["http://%[1]s"]}`, r.Host)
			case strings.Contains(r.URL.Path, "well-known"):
				fmt.Fprintf(w, `{"issuer": "http://%[1]s", "authorization_endpoint": "http://%[1]s/ask", "token_endpoint": "http://%[1]s/token",
					"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}`, r.Host)
			case r.URL.Path == "/token":
				t.Error("the refresh token was spent")
			default:
				w.Header().Set("WWW-Authenticate", "Bearer")
				w.WriteHeader(http.StatusUnauthorized)
			}
		}))
		defer server.Close()
		url := server.URL + "/mcp"
		key := fmt.Sprintf("other|%.8x", sha256.Sum256([]byte(`{"type":"http","url":"`+url+`","headers":{}}`)))
		d.Write("home/.claude.json", `{"mcpServers": {"other": {"type": "http", "url": "`+url+`"}}}`)
		d.Write("home/.claude/settings.json", `{"env": {"ANSWER": "42"}}`)
		d.Write("home/.claude/.credentials.json", fmt.Sprintf(`{"mcpOAuth": {%q: {"serverName": "other", "serverUrl": %q,
			"clientId": "c", "accessToken": "old", "refreshToken": "once", "expiresAt": 1}}}`, key, url))
		d.Sh(`sed -i '1i mcp_servers.other.url = "` + url + `"\nshell_environment_policy.set.ANSWER = "42"' ~/.codex/config.toml`)
		d.Write("home/.codex/.credentials.json", fmt.Sprintf(`{%q: {"server_name": "other", "server_url": %q, "issuer": %q,
			"client_id": "c", "access_token": "old", "refresh_token": "once", "expires_at": 1, "scopes": []}}`, key, url, server.URL))
		model.Script("Iteration 1 of", agenttest.Shell("echo $ANSWER > answer"))
		d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", agent, "--max-iterations", "1")
		if settings := d.Sh("cat ~/.claude/settings.json"); strings.Contains(settings, "denied") {
			t.Errorf("the person's settings became %s", settings)
		}
	})
}

func TestASealedOpenCodeSavesItsLoginInTheRealPlace(t *testing.T) {
	d := rondotest.New(t, answerProject)
	d.ScriptModel()
	d.Write("home/.local/share/opencode/auth.json", `{"kept": {"type": "api", "key": "one"}, "gone": {"type": "api", "key": "two"}}`)
	d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--max-iterations", "1", "--agent", "cmd:opencode auth logout gone && echo 42 > answer")
	if saved := d.Sh("cat ~/.local/share/opencode/auth.json"); strings.Contains(saved, "gone") || !strings.Contains(saved, "kept") {
		t.Errorf("the login file holds %s", saved)
	}
}
