package journeys

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestRealAgentsWaitOutAnOutage(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		model.Script("Find", agenttest.Refuse(529, "Overloaded"))
		d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", agent, "--detach")
		var got loop.View
		d.Await("the loop to wait", func() bool {
			d.JSON(&got, 0, "show", "find")
			return got.State != loop.Running
		})
		if got.Reason != loop.ReasonOutage || got.Iteration != 0 || !strings.Contains(got.Cause, "529") {
			t.Fatalf("%+v", got)
		}
		model.Script("Find", agenttest.Shell("echo 42 > answer"))
		d.JSON(&got, 0, "resume", "find")
		if got.Iteration != 1 {
			t.Errorf("the refused attempt was counted: %+v", got)
		}
	})
}

// So it is when a laptop wakes: its token has run out overnight, and the network is not up yet.
func TestALoginThatCannotBeRenewedOfflineIsAnOutage(t *testing.T) {
	t.Parallel()
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		signIn(d, model, agent)
		model.Close()
		d.Rondo(0, "schedule", "manual", "Watch", "--agent", agent)
		var got ops.Detail
		d.JSON(&got, 1, "run", "watch")
		if got.Run.Reason != loop.EndOutage {
			t.Errorf("%+v\n%s", got.Run, d.Rondo(0, "logs", "watch"))
		}
	})
}

func TestRealClaudeCodeFallsBackToCodex(t *testing.T) {
	d := rondotest.New(t, answerProject)
	model := d.ScriptModel()
	model.Script("Find", agenttest.Shell("touch partial"), agenttest.UsageLimit(time.Now().Add(5*time.Hour)))
	model.Script("Find", agenttest.Shell("test -e partial && echo 42 > answer"))
	var got ops.Detail
	d.JSON(&got, 0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", "claude", "--model", "haiku", "--fallback", "codex",
		"--max-tokens", "100000")
	if len(got.Builders) != 2 || got.Builders[1] != (loop.Builder{Iteration: 1, Agent: "codex"}) {
		t.Errorf("built by %+v", got.Builders)
	}
}

func TestADueRunIsTriedAgainWhenItsRemoteIsDown(t *testing.T) {
	for status, want := range map[int]loop.Reason{http.StatusServiceUnavailable: loop.ReasonOutage, http.StatusForbidden: ""} {
		remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		defer remote.Close()
		d := rondotest.New(t, nil)
		d.Sh("git remote add origin " + remote.URL + " && git config branch.main.remote origin && git config branch.main.merge refs/heads/main")
		d.Rondo(0, "schedule", "in 1s", "Look", "--if", "false", "--agent", "cmd:true")
		var got loop.View
		d.Await("the run to be skipped", func() bool {
			d.JSON(&got, 0, "show", "look")
			return got.LastRun != nil && got.LastRun.Status == loop.RunSkipped
		})
		if got.Reason != want {
			t.Errorf("after a %d: %+v", status, got)
		}
	}
}
