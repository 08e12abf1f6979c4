package browser

import (
	"testing"
	"time"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/proc"
)

// TestRealClaudeCode covers what only a real agent reports: its models, what it spends, and its usage limit.
func TestRealClaudeCode(t *testing.T) {
	f := almanac(t)
	path := proc.Getenv(f.Env, "PATH")
	model := f.ScriptModel()
	// The pages start each agent that is installed, and one is enough.
	f.Sh(`mkdir -p ../bin && ln -s "$(command -v claude)" ../bin`)
	f.Env = append(f.Env, "PATH="+path)
	f.Write("state/config.yaml", "agent: claude\nnotices:\n  desktop: false\n")
	b := open(t, f)

	b.press("Settings")
	b.until(`document.querySelector("#settings [data-src]")?.scrollIntoView(), document.querySelector("#models [value=haiku]")`)
	b.fill("Model", "sonet")
	b.press("Save")
	b.until(`document.querySelector(".footer .problem")?.innerText.includes("haiku")`)
	b.press("Discard changes")

	model.Script("Write the answer", agenttest.UsageLimit(time.Now().Add(3*time.Hour)))
	model.Script("Write the answer", agenttest.Write("question", "?"), agenttest.Say("Not there yet."))
	b.goTo("/new")
	b.fill("Goal", "Write the answer")
	b.fill("Command", "test -f answer")
	b.fill("Cost in dollars", "0.001")
	b.press("Start")
	b.see("Waiting for a usage limit")
	b.press("Try now")
	b.see("Budget spent")

	spent := show(f, "write-the-answer").Spent()
	if spent.CostUSD < 0.001 {
		t.Fatalf("it halted after spending %+v", spent)
	}
	b.see(spent.Words())
	b.goTo("/")
	b.lists("Needs you", "Budget spent")
	b.lists("Spend", "Peak $0.")
}
