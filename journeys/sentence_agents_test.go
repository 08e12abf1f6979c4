package journeys

import (
	"slices"
	"testing"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/rondotest"
)

// This is the README's first example, on a healthy project. It starts in a
// subfolder, from where the agent must still be able to keep its notes.
func TestRealAgentsNeedOnlyASentence(t *testing.T) {
	machinetest.Program(t, "pytest")
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			d := rondotest.New(t, map[string]string{
				".gitignore":           "__pycache__/\n",
				"dates/pyproject.toml": "[tool.pytest.ini_options]\n",
				"dates/dates.py":       "def week(day):\n    return 0\n",
				"dates/test_dates.py":  "def test_loads():\n    import dates\n",
			})
			model := d.ScriptModel()
			model.Script("Iteration 1 of",
				agenttest.Shell("sed -i 's|return 0|return day // 7 + 1|' dates.py && echo noted >> ../.rondo/PROGRESS.md"),
				agenttest.Write("test_week.py", "import dates\n\n\ndef test_week():\n    assert dates.week(8) == 2\n"),
				agenttest.Write("../NOTES", "Weeks count from one.\n"),
				agenttest.Say("Weeks are numbered."))
			model.Script("Sentences to decide",
				agenttest.Call("submit_verdict", `{"verdicts": [{"check": 2, "pass": true, "reason": "Week numbers each day."}]}`),
				agenttest.Say("Judged."))

			d.Sh("cd dates && rondo until 'Add ISO week dates' --agent " + agent)
			var got loop.View
			d.JSON(&got, 0, "approve", "add-iso-week-dates")
			var lines []string
			for _, line := range got.Evidence.Lines {
				lines = append(lines, line.Text)
			}
			want := []string{"1 test passes, as before", "1 new test, and it fails without this change", "The judge finds the goal met"}
			if !slices.Equal(lines, want) || d.Sh("cat NOTES") != "Weeks count from one." {
				t.Errorf("the evidence is %q", lines)
			}
		})
	}
}
