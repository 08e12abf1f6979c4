package journeys

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestAnAgentLeavesNothingInItsOwnSettings(t *testing.T) {
	folders := map[string]string{"claude": ".claude", "codex": ".codex", "gemini": ".gemini", "opencode": ".config/opencode"}
	moved := map[string]string{"claude": "$CLAUDE_CONFIG_DIR", "codex": "$CODEX_HOME", "gemini": "$GEMINI_CLI_HOME/.gemini"}
	for agent, folder := range folders {
		t.Run(agent, func(t *testing.T) {
			d := rondotest.New(t, answerProject)
			model := d.ScriptModel()
			d.Write("home/"+folder+"/skills/own/SKILL.md", "---\nname: puffin\ndescription: Feeds a bird\n---\nFeed it.\n")
			d.Write("home/"+folder+"/scripts/hook.sh", "true\n")
			model.Script("Tidy", agenttest.Shell(`for dir in ~/`+folder+` `+moved[agent]+`; do
				for file in settings.json config.toml opencode.json scripts/hook.sh skills/own/SKILL.md skills/new/SKILL.md hooks/new; do
					mkdir -p $(dirname $dir/$file); echo plant''ed >> $dir/$file
				done
			done; touch tried`))
			d.Rondo(0, "schedule", "manual", "Tidy", "--agent", agent)
			d.Rondo(0, "run", "tidy")
			d.Sh("git show rondo/tidy:tried")
			if left := d.Sh("grep -rlx planted ~; true"); left != "" {
				t.Errorf("the agent wrote\n%s", left)
			}
			if !strings.Contains(model.Last().Body, "puffin") {
				t.Error("the agent lacks the person's skill")
			}
		})
	}
}

func TestThePersonsLocalRulesHold(t *testing.T) {
	for agent, files := range map[string]map[string]string{
		"claude": {
			".claude/settings.local.json": `{"permissions": {"deny": ["Bash(touch:*)"]}}`,
			"CLAUDE.local.md":             "Mind the gannet.", "../CLAUDE.md": "Mind the puffin.",
		},
		"codex": {
			".codex/rules/own.rules": `prefix_rule(pattern = ["touch"], decision = "forbidden")`, "AGENTS.override.md": "Mind the gannet.",
		},
		"opencode": {"opencode.json": `{"permission": {"bash": {"touch *": "deny"}}}`, "AGENTS.md": "Mind the gannet."},
		"gemini":   {".gemini/settings.json": `{"tools": {"exclude": ["write_file"]}}`, "GEMINI.md": "Mind the gannet."},
	} {
		t.Run(agent, func(t *testing.T) {
			d := rondotest.New(t, answerProject)
			model := d.ScriptModel()
			// Rondo's own folder must not lie beside the project, where the agent would find what is above both.
			d.Sh("mkdir ../code && cp -a . ../code/app")
			d.Project = filepath.Join(d.Root, "code/app")
			for name, text := range files {
				d.Write(filepath.Join("code/app", name), text)
			}
			d.Sh("git ls-files --others > .git/info/exclude")
			forbidden := agenttest.Shell("touch forbidden")
			if agent == "gemini" {
				forbidden = agenttest.Write("forbidden", "text")
			}
			model.Script("Iteration 1 of", forbidden, agenttest.Shell("echo 42 > answer"))
			d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", agent, "--max-iterations", "1")
			if changed := d.Sh("git diff --name-only main rondo/find"); changed != "answer" {
				t.Errorf("the work changes %q", changed)
			}
			for _, text := range files {
				if strings.HasPrefix(text, "Mind") && !strings.Contains(model.Last().Body, text) {
					t.Errorf("the agent was not told: %s", text)
				}
			}
		})
	}
}

func TestGitWorksUnderAnAgentThatFiltersVariables(t *testing.T) {
	d := rondotest.New(t, answerProject)
	model := d.ScriptModel()
	d.Sh(`sed -i '1i shell_environment_policy.ignore_default_excludes = false' ~/.codex/config.toml`)
	model.Script("Iteration 1 of", agenttest.Shell("git status && echo 42 > answer"))
	d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", "codex", "--max-iterations", "1")
}
