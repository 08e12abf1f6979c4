package journeys

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestRealAgentsRememberFromRunToRun(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		model.Script("# Run 1",
			agenttest.Shell("echo 'The heron is grey' >> .rondo/MEMORY.md; touch scribble"),
			agenttest.Call("report", `{"outcome": "attention", "summary": "A heron."}`), agenttest.Say("Reported."))
		model.Script("# Run 2", agenttest.Shell("cat .rondo/MEMORY.md; ls"), agenttest.Say("Still a heron."))

		var runs []loop.Run
		ended := func(n int) {
			d.Await("the run to end", func() bool {
				d.JSON(&runs, 0, "runs", "watch")
				return len(runs) == n && runs[0].Status != loop.RunRunning
			})
		}
		d.Rondo(0, "schedule", "in 1s", "Watch", "--agent", agent, "--permission", "read-only")
		ended(1)
		d.Rondo(0, "edit", "watch", "--schedule", "in 1s")
		ended(2)

		for i, want := range []string{"completed: Still a heron.", "completed (attention): A heron."} {
			if r := runs[i]; r.Standing()+": "+r.Summary != want || r.Trigger != loop.BySchedule || r.Tokens == 0 || r.Session == "" ||
				r.Commit != r.Base {
				t.Errorf("%+v", r)
			}
		}
		requests := model.Requests()
		if !slices.ContainsFunc(requests, func(r agenttest.Request) bool {
			return strings.Contains(r.Prompt, "# Run 2") && strings.Contains(r.Prompt, "The heron is grey") &&
				strings.Contains(r.Result, "The heron is grey")
		}) {
			t.Error("the second run was not shown what the first remembered, in its prompt and its file")
		}
	})
}

func TestRealAgentsHaveNobodyToAskInARun(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		d.Rondo(2, "schedule", "manual", "Watch", "--agent", agent, "--effort", "heroic")
		d.Rondo(0, "schedule", "manual", "Watch", "--agent", agent)
		var got ops.Detail
		if agent == "claude" {
			model.Script("Watch", agenttest.Ask("Tabs?", "Yes", "No"))
			d.JSON(&got, 1, "run", "watch")
			if got.Run.Status != loop.RunFailed || !strings.Contains(got.Run.Error, "Tabs?") {
				t.Errorf("%+v", got.Run)
			}
		}
		model.Script("Watch", agenttest.BadKey())
		d.JSON(&got, 1, "run", "watch")
		if got.Run.Reason != loop.EndLogin {
			t.Errorf("%+v", got.Run)
		}
	})
}

func TestRealAgentsSkipARunAtAUsageLimit(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		reset := time.Now().Add(3 * time.Hour)
		model.Script("Watch", agenttest.UsageLimit(reset))
		d.Rondo(0, "schedule", "manual", "Watch", "--agent", agent)
		for range 2 {
			var got ops.Detail
			d.JSON(&got, 1, "run", "watch")
			if got.Run.Status != loop.RunSkipped || !strings.Contains(got.Run.Summary, calendar.Moment(reset, "UTC")) {
				t.Errorf("%+v", got.Run)
			}
		}
	})
}

func TestRealAgentsKeepToARunsCap(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		model.Script("Watch", agenttest.Shell("true"), agenttest.Shell("true"), agenttest.Hang())
		d.Rondo(0, "schedule", "manual", "Watch", "--agent", agent, "--max-tokens", "1")
		var got ops.Detail
		d.JSON(&got, 1, "run", "watch")
		if got.Run.Reason != loop.EndOverBudget {
			t.Errorf("%+v", got.Run)
		}
	})
}
