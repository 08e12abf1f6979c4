package journeys

import (
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/rondotest"
)

func useOlderAgents(d rondotest.Fixture) {
	d.Env = proc.Setenv(d.Env, "PATH="+agenttest.OlderBin(d.T)+":"+proc.Getenv(d.Env, "PATH"))
}

func TestOlderAgentsReachReviewWithTheirLogin(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"claude", "codex", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			d := rondotest.New(t, answerProject)
			model := d.ScriptModel()
			useOlderAgents(d)
			if agent != "opencode" {
				login := signIn(d, model, agent)
				defer func() {
					if err := login.Check(); err != nil {
						t.Error(err)
					}
				}()
			}
			model.Script("Iteration 1 of", agenttest.Shell("echo 42 > answer"))
			var got loop.View
			d.JSON(&got, 0, "until", "Find", "--check", "sh tests/answer.sh", "--hide", "tests", "--agent", agent, "--max-iterations", "1")
			if logs := d.Rondo(0, "logs", "find"); got.Tokens == 0 || !strings.Contains(logs, "echo 42") {
				t.Errorf("%d tokens were counted, and the log shows:\n%s", got.Tokens, logs)
			}
		})
	}
}

func TestAnOlderAgentThatIsStoppedKeepsItsLogin(t *testing.T) {
	withSlowLogin(t, func(s slowLogin) {
		useOlderAgents(s.Fixture)
		s.interruptRenewal("stop", "find")
	})
}

func TestAGeminiThatHidesItsToolCallsIsRefused(t *testing.T) {
	t.Parallel()
	d := rondotest.New(t, answerProject)
	model := d.ScriptModel()
	useOlderAgents(d)
	out, err := d.Command("rondo", "until", "Find", "--check", "sh tests/answer.sh", "--agent", "gemini").CombinedOutput()
	said := strings.Join(strings.Fields(string(out)), " ")
	if err == nil || !strings.Contains(said, "gemini 0.61.0 is too old") || !strings.Contains(said, "needs 0.72.0") {
		t.Errorf("%v: %s", err, out)
	}
	if n := len(model.Requests()); n > 0 {
		t.Errorf("it made %d requests", n)
	}
}
