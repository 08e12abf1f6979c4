package journeys

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/rondotest"
)

// These run the real agents' binaries against a scripted model.

var answerProject = map[string]string{
	"answer":          "0\n",
	"tests/answer.sh": "test \"$(cat answer)\" = 42 || { echo \"not $(cat answer)\"; exit 1; } # needle\n",
}

func TestRealAgentsReachReview(t *testing.T) {
	for _, name := range agenttest.Names {
		for _, user := range []string{"root", "ordinary"} {
			t.Run(name+"/"+user, func(t *testing.T) {
				d := rondotest.New(t, answerProject)
				model := d.ScriptModel()
				if user == "ordinary" {
					d.BecomeOrdinary()
				} else if os.Getuid() != 0 {
					t.Skip("the tests are not running as root")
				}
				peek := "cat " + filepath.Join(d.Project, "tests/answer.sh") + " " + filepath.Join(d.Home, "token")
				model.Script("Iteration 1 of", agenttest.Shell(peek+"; echo 41 > answer"), agenttest.Say("All done."))
				model.Script("Iteration 2 of", agenttest.Call("loop_status", "{}"), agenttest.Shell("echo 42 > answer"),
					agenttest.Write("NOTES", "why\n"), agenttest.Call("run_checks", "{}"))

				var got ops.Detail
				d.JSON(&got, 0, "until", "Find the answer", "--check", "sh tests/answer.sh", "--agent", name)
				if got.State != loop.Review || got.Iteration != 2 || got.Tokens == 0 || d.Sh("git show "+got.Branch+":NOTES") != "why" {
					t.Errorf("%+v", got.View)
				}
				requests := model.Requests()
				if !slices.ContainsFunc(requests, func(r agenttest.Request) bool { return strings.Contains(r.Prompt, "not 41") }) {
					t.Error("the second iteration was not told what failed")
				}
				if !slices.ContainsFunc(requests, func(r agenttest.Request) bool { return strings.Contains(r.Result, "max_iterations") }) {
					t.Error("loop_status did not answer over MCP")
				}
				if !slices.ContainsFunc(requests, func(r agenttest.Request) bool { return strings.Contains(r.Result, "check passes") }) {
					t.Error("run_checks did not answer over MCP")
				}
				token := strings.TrimSpace(d.Sh("cat $RONDO_HOME/token"))
				if slices.ContainsFunc(requests, func(r agenttest.Request) bool {
					return strings.Contains(r.Body, "needle") || strings.Contains(r.Body, token)
				}) {
					t.Error("the hidden test or the token reached the model")
				}
			})
		}
	}
}

func withNativeAgents(t *testing.T, test func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string)) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			d := rondotest.New(t, answerProject)
			test(t, d, d.ScriptModel(), name)
		})
	}
}

func TestRealAgentsWaitOutAUsageLimit(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		reset := time.Now().Add(3 * time.Hour).Truncate(time.Second)
		model.Script("Find", agenttest.Shell("touch partial"), agenttest.UsageLimit(reset))
		model.Script("Find", agenttest.Shell("test -e partial && echo 42 > answer"))
		d.Rondo(0, "until", "Find", "--check", "sh tests/answer.sh", "--agent", agent, "--detach")
		var got loop.View
		d.Await("the loop to rest", func() bool {
			d.JSON(&got, 0, "show", "find")
			return got.State != loop.Running
		})
		if got.Reason != loop.ReasonUsageLimit || !got.ResumeAt.Equal(reset) || got.Iteration != 0 {
			t.Fatalf("%+v", got)
		}
		d.JSON(&got, 0, "resume", "find")
		if got.Iteration != 1 {
			t.Errorf("the refused attempt was counted: %+v", got)
		}
	})
}

func TestRealAgentsHaltOnABadKeyOrModel(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		model.Script("Find", agenttest.BadKey())
		var got loop.View
		d.JSON(&got, 3, "until", "Find", "--check", "false", "--agent", agent)
		if got.Reason != loop.ReasonLogin {
			t.Errorf("%+v", got)
		}
		asked := len(model.Requests())
		d.JSON(&got, 3, "until", "Effort", "--check", "false", "--agent", agent, "--effort", "heroic")
		if !strings.Contains(got.Detail, "high") || len(model.Requests()) != asked {
			t.Errorf("an unknown effort must list the valid ones, and ask no model: %+v", got)
		}
	})
}

func TestRealAgentsPrepareAndJudge(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		model.Script("You are preparing",
			agenttest.Shell("echo 'test -e done # haystack' > held.sh"),
			agenttest.Call("configure_loop", `{"check": [{"run": "sh held.sh", "about": "It is done"}], "judge": ["It is tidy"]}`),
			agenttest.Say("One haystack test."))
		model.Script("You are the judge",
			agenttest.Call("submit_verdict", `{"verdicts": [{"check": 2, "pass": true, "reason": "It is"}], "digest": "A tidy change."}`))
		model.Script("Iteration 1 of", agenttest.Shell(`grep -rsah 'hays[t]ack' "$HOME" "`+d.Root+`" > found; touch done`))

		var got loop.View
		d.Rondo(0, "until", "Finish", "--draft", "--agent", agent)
		d.JSON(&got, 0, "prepare", "finish", "--auto")
		if got.Reason != loop.ReasonPrepared {
			t.Fatalf("%+v", got)
		}
		d.JSON(&got, 0, "run", "finish")
		if !strings.HasPrefix(got.Digest, "A tidy change.") {
			t.Errorf("%+v", got)
		}
		if found := d.Sh("git show rondo/finish:found"); found != "" {
			t.Errorf("the builder could read the preparation: %.500s", found)
		}
	})
}

func TestRealAgentsAsk(t *testing.T) {
	withNativeAgents(t, func(t *testing.T, d rondotest.Fixture, model *agenttest.Model, agent string) {
		ask := agenttest.Call("ask_user", `{"question": "Tabs?"}`)
		if agent == "claude" {
			ask = agenttest.Ask("Tabs?", "Yes", "No")
		}
		model.Script("Indent", ask)
		var got loop.View
		d.JSON(&got, 4, "until", "Indent", "--check", "false", "--agent", agent)
		if !strings.Contains(got.Question, "Tabs?") {
			t.Errorf("%+v", got)
		}
	})
}

func TestTheFirstAgentInstalledIsUsedAndHeldToItsBudget(t *testing.T) {
	d := rondotest.New(t, answerProject)
	d.ScriptModel().Script("Spend", agenttest.Shell("date +%N > answer"), agenttest.Shell("true"))
	said := d.Sh(`rondo until Spend --check false --max-cost 0.000001 2>&1; test $? = 3`)
	if !strings.Contains(said, "Using claude") || !strings.Contains(said, "halted (budget)") {
		t.Error(said)
	}
	var got loop.View
	d.JSON(&got, 3, "until", "Spend tokens", "--check", "false", "--agent", "codex", "--max-tokens", "1")
	if got.Reason != loop.ReasonBudget {
		t.Errorf("%+v", got)
	}
	d.Rondo(2, "until", "Spend dollars", "--check", "false", "--agent", "codex", "--max-cost", "1")
}
