package journeys

import (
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
