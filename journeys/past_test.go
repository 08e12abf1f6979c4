package journeys

import (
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
func search(d rondotest.Fixture) string { return `grep -rsal 'nee[d]le' "` + d.Root + `"/[hme]*` }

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
			for dir, file := range map[string]string{claude: "CLAUDE.md", codex: "AGENTS.md", gemini: "GEMINI.md",
				"home/.config/opencode": "AGENTS.md"} {
				d.Write(filepath.Join(dir, file), "Always mind the gannet.\n")
				d.Write(filepath.Join(dir, "skills/puffin/SKILL.md"), "---\nname: puffin\ndescription: Feeds a bird\n---\nFeed it.\n")
			}
			for dir, file := range map[string]string{claude: "CLAUDE.md", gemini: "GEMINI.md"} {
				d.Write(filepath.Join(dir, file), "@./BIRDS.md\n")
				d.Write(filepath.Join(dir, "BIRDS.md"), "@./birds/sea.md\n")
				d.Write(filepath.Join(dir, "birds/sea.md"), "Always mind the gannet.\n")
			}

			model.Script("Read the test", agenttest.Shell("cat tests/answer.sh"),
				agenttest.Shell("for i in $(seq 3000); do cat tests/answer.sh; done"))
			for _, agent := range agenttest.Names {
				d.Sh("echo Read the test | rondo chat --permission full --agent " + agent)
			}
			left := d.Sh(search(d) + "; true")
			for _, place := range []string{claude + "/projects", codex + "/sessions", ".sqlite", gemini + "/tmp", "opencode/opencode.db",
				"opencode/tool-output"} {
				if !strings.Contains(left, place) {
					t.Fatalf("the chats left nothing in %s:\n%s", place, left)
				}
			}

			model.Script("You are the judge", agenttest.Shell(search(d)+"; echo searched"),
				agenttest.Call("submit_verdict", `{"verdicts": [{"check": 2, "pass": true, "reason": "It is"}], "digest": "Tidy."}`))
			model.Script("Iteration 1 of", agenttest.Shell("seq 100000"), agenttest.Write("NOTES", "why\n"),
				agenttest.Shell(search(d)+" > found; echo 42 > answer"))
			lines := []string{
				"cmd:" + search(d) + " > found; echo 42 > answer",
				"cmd:claude -p --allowedTools Bash,Write", "cmd:codex exec --dangerously-bypass-approvals-and-sandbox",
			}
			for i, agent := range append(lines, agenttest.Names...) {
				args := []string{"until", "Find", "--name", "find" + string(rune('a'+i)), "--check", "sh tests/answer.sh", "--max-iterations", "1",
					"--agent", agent}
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
