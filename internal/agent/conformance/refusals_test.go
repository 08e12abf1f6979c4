package conformance

import (
	"testing"
	"time"

	script "github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
)

func TestAUsageLimitKeepsTheEditsAndGivesItsReset(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		reset := time.Now().Add(2 * time.Hour).Truncate(time.Second)
		r.Script("JOB", script.UsageLimit(reset))
		r.Script("JOB", script.Write("made.txt", "kept\n"), script.UsageLimit(reset))
		r.Script("JOB", script.Say("back again"))
		for range 2 {
			got := r.turn(t.Context(), r.open(), "JOB", loop.EndUsageLimit)
			if !got.ResetAt.Equal(reset) || got.Reply != "" {
				t.Errorf("got %+v, want a reset at %v and no reply", got, reset)
			}
		}
		contains(t, "the edit", r.file("made.txt"), "kept")
		r.turn(t.Context(), r.open(), "JOB", loop.EndFinished)
	}, "claude", "codex")
}

func TestABadKeyIsALoginFailureWithoutARetryStorm(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.options.Env = append(r.options.Env, "ANTHROPIC_API_KEY=sk-ant-dummy")
		r.Script("JOB", script.BadKey())
		got := r.turn(t.Context(), r.open(), "JOB", loop.EndLogin)
		contains(t, "the error", got.Error, r.agent.SignIn)
		if n := len(r.Requests()); n > 3 || r.lives > 0 {
			t.Errorf("%d requests and %d signs of life", n, r.lives)
		}
	})
}

func TestAnyOtherErrorFailsWithItsMessage(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.Script("JOB", script.Refuse(400, "the moon is in the wrong phase"))
		got := r.turn(t.Context(), r.open(), "JOB", loop.EndFailed)
		contains(t, "the error", got.Error, "the moon is in the wrong phase")
	})
}

func TestAProbeMakesNoModelRequest(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		got := r.agent.Probe(t.Context(), r.options.Env, r.profile)
		if !got.Installed || got.Problem != nil || len(got.Models) < 2 || r.agent.Install != "" && got.Version == "" || len(r.Requests()) > 0 {
			t.Errorf("got %+v, %+v after %d requests", got, got.Problem, len(r.Requests()))
		}
		t.Logf("%+v", got)
	})
}
