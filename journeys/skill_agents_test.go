package journeys

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestRealAgentsExpandASkillInARun(t *testing.T) {
	const skill = "---\nname: triage\ndescription: Sorts issues\n---\nSort by heron: <$ARGUMENTS>\n"
	for _, name := range agenttest.Names {
		t.Run(name, func(t *testing.T) {
			folder := map[bool]string{true: ".claude", false: ".agents"}[name == "claude"]
			d := rondotest.New(t, map[string]string{folder + "/skills/triage/SKILL.md": skill})
			model := d.ScriptModel()
			d.Rondo(0, "schedule", "manual", "/triage the open ones", "--name", "sort", "--agent", name)
			d.Rondo(0, "run", "sort")
			// Codex passes a skill on as it is written.
			want := map[bool]string{true: "<$ARGUMENTS>", false: "<the open ones>"}[name == "codex"]
			if got := model.Last().Prompt; strings.Count(got, "Sort by heron: "+want) != 1 || !strings.Contains(got, "\n# Run 1\n") {
				t.Errorf("the model was not given the skill beside the run's prompt:\n%s", got)
			}
			if name != "claude" {
				return
			}
			d.Rondo(0, "edit", "sort", "--instructions", "/triag")
			var got ops.Detail
			d.JSON(&got, 1, "run", "sort")
			if !strings.Contains(got.Run.Error, "no skill or command /triag") || got.Run.Tokens != 0 {
				t.Errorf("%+v", got.Run)
			}
		})
	}
}

func TestASkillCannotLinkToAHiddenFile(t *testing.T) {
	d := rondotest.New(t, nil)
	d.Sh(`mkdir -p .claude/commands && ln -s "$RONDO_HOME/token" .claude/commands/peek.md && echo Plain > .claude/commands/read.md &&
		git add -A && git commit -qm skills`)
	for word, expanded := range map[string]bool{"peek": false, "read": true} {
		d.Rondo(0, "schedule", "manual", "/"+word, "--agent", "cmd:cat")
		var got ops.Detail
		d.JSON(&got, 0, "run", word)
		if strings.Contains(got.Run.Summary, "# The skill") != expanded {
			t.Errorf("/%s was given as:\n%s", word, got.Run.Summary)
		}
	}
}
