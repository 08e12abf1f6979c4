package conformance

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/agent"
	script "github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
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
	}, "claude", "codex", "cmd")
}

func TestAUsageLimitNeverFallsBackToAnotherModel(t *testing.T) {
	eachThat(t, func(s subject) bool { return s.speaks(talking) }, func(t *testing.T, r *rig) {
		r.options.Profile = r.profile
		r.options.Unattended = true // Otherwise OpenCode waits for the reset, and says nothing.
		r.Script("JOB", script.UsageLimit(time.Now().Add(2*time.Hour)))
		r.turn(t.Context(), r.open(), "JOB", loop.EndUsageLimit)
		for _, request := range r.Requests() {
			if request.Model != r.model {
				t.Errorf("asked for %s", request.Model)
			}
		}
	})
}

func TestAnAPIKeyMeetsALimitWithoutWaitingForIt(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.options.Env = append(r.options.Env, "CLAUDE_CODE_OAUTH_TOKEN=", "ANTHROPIC_API_KEY=sk-ant-dummy")
		r.Script("JOB", script.UsageLimit(time.Now().Add(2*time.Hour)))
		r.turn(t.Context(), r.open(), "JOB", loop.EndUsageLimit)
	}, "claude")
}

func TestAModelThatTheServiceLacksIsUnavailable(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.options.Profile.Model = "claude-nonesuch-9"
		r.Script("JOB", script.Refuse(404, "model: claude-nonesuch-9"))
		contains(t, "the error", r.turn(t.Context(), r.open(), "JOB", loop.EndUnavailable).Error, "claude-nonesuch-9", r.profile.Model)
	}, "claude")
}

func TestAnAgentThatIsSignedOutSaysSoWithTheFix(t *testing.T) {
	// OpenCode does not say whether it is signed in.
	eachThat(t, func(s subject) bool { return s.real && s.name != "opencode" }, func(t *testing.T, r *rig) {
		r.options.Env = append(r.options.Env, "CLAUDE_CODE_OAUTH_TOKEN=", "GEMINI_API_KEY=", "GOOGLE_GEMINI_BASE_URL=")
		config := filepath.Join(r.home, ".codex/config.toml")
		text, err := os.ReadFile(config)
		check(t, err)
		check(t, os.WriteFile(config, append(text, "requires_openai_auth = true\n"...), 0o644))

		p := r.agent.Probe(t.Context(), proc.Command{Dir: t.TempDir(), Env: r.options.Env}, spec.Profile{}).Problem
		if p == nil || p.End != loop.EndLogin || p.Fix != r.agent.SignIn {
			t.Errorf("the probe found %+v", p)
		}
		if s, err := r.tryOpen(); err == nil {
			r.turn(t.Context(), s, "JOB", loop.EndLogin)
		} else if agent.ResultOf(err).End != loop.EndLogin {
			t.Errorf("got %v", err)
		}
	})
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

func TestAnOutageIsReported(t *testing.T) {
	for name, fail := range map[string]func(*rig){
		"529":                  func(r *rig) { r.Script("JOB", script.Refuse(529, "the moon is in the way")) },
		"a refused connection": (*rig).Close,
	} {
		t.Run(name, func(t *testing.T) {
			eachThat(t, func(s subject) bool { return s.real }, func(t *testing.T, r *rig) {
				t.Parallel()
				r.options.Unattended = true
				s := r.open()
				fail(r)
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				var cause string
				got := s.Turn(ctx, agent.TurnInput{Prompt: "JOB", Outage: func(c string) {
					cause = c
					cancel()
				}})
				if cause == "" {
					t.Errorf("no outage was reported: %+v", got)
				}
			})
		})
	}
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
		got := r.agent.Probe(t.Context(), proc.Command{Dir: t.TempDir(), Env: r.options.Env}, r.profile)
		if !got.Installed || got.Problem != nil || r.protocol != "cmd" && len(got.Models) < 2 ||
			r.agent.Install != "" && got.Version == "" || len(r.Requests()) > 0 {
			t.Errorf("got %+v, %+v after %d requests", got, got.Problem, len(r.Requests()))
		}
	})
}
