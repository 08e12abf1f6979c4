package conformance

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/agent"
	script "github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

func TestAGoodResultCountsAfterAFloodOfOutput(t *testing.T) {
	floods := map[string]string{
		"one line":    `head -c 200000000 /dev/zero; echo`,
		"short lines": `yes "$(printf %2000s x | tr ' ' x)" | head -n 100000`,
		"on stderr":   `head -c 200000000 /dev/zero >&2`,
	}
	for name, flood := range floods {
		t.Run(name, func(t *testing.T) {
			eachFake(t, func(t *testing.T, r *rig) {
				r.Script("", script.Say("the good result"))
				s := r.open()
				var peak uint64
				entries := 0
				runtime.GC()
				got := s.Turn(t.Context(), agent.TurnInput{Prompt: "BASH " + flood, Sink: func(transcript.Entry) {
					entries++
					if entries%1000 == 1 {
						var m runtime.MemStats
						runtime.ReadMemStats(&m)
						peak = max(peak, m.HeapAlloc)
					}
				}})
				if got.End != loop.EndFinished || !strings.HasSuffix(got.Reply, "the good result") || len(got.Reply) > stdio.MaxReply+10 {
					t.Errorf("ended as %s, %q, with a reply of %d bytes", got.End, got.Error, len(got.Reply))
				}
				if peak == 0 || peak > 150<<20 {
					t.Errorf("the heap was at %d MiB", peak>>20)
				}
			})
		})
	}
}

func TestNoiseIsNoSignOfLifeAndEndsNothing(t *testing.T) {
	const noise = `BASH echo 'not JSON'; echo '{"cut": '; echo '[1]'; echo '{"type":"novel","method":"novel"}'; echo '{"id":99,"result":{}}'
		echo 'Attempt 1 failed: You have exhausted your daily quota. Retrying' >&2
		echo '{"type":"system","subtype":"api_retry","attempt":1,"error_status":529}'
		echo '{"method":"error","params":{"willRetry":true,"error":{"message":"Reconnecting... 2/5"}}}'
		echo '{"method":"session/update","params":{"update":{"sessionUpdate":"agent_thought_chunk","content":{"text":"[Retry 1/10] 503"}}}}'`
	eachFake(t, func(t *testing.T, r *rig) {
		r.Script("", script.Say("fine"))
		alive := false
		r.watch = func(e transcript.Entry) {
			alive = alive || e.Kind != transcript.Notice
			if !alive && r.lives > 0 {
				t.Errorf("a sign of life before %+v", e)
			}
		}
		got := r.turn(t.Context(), r.open(), noise, loop.EndFinished)
		if got.Reply != "fine" || len(r.of(transcript.Notice)) < 4 || len(r.of(transcript.Thought)) > 0 {
			t.Errorf("got %+v from %+v", got, r.entries)
		}
	}, talking...)
}

func TestATurnWithNoTextAndNoToolFails(t *testing.T) {
	eachFake(t, func(t *testing.T, r *rig) {
		r.Script("", script.Say(""))
		contains(t, "the error", r.turn(t.Context(), r.open(), "JOB", loop.EndFailed).Error, "no text and no tool call")
	}, talking...)
}

func TestAnExitWithNoFinalEventFailsWithItsStderr(t *testing.T) {
	eachFake(t, func(t *testing.T, r *rig) {
		child, _, gone := running(r)
		s := r.open()
		// The child that it leaves holds its output open.
		prompt := "BASH echo out of memory >&2; exec 3>pipe; setsid " + strings.TrimSuffix(child, "> pipe") + " & kill -9 $PPID"
		contains(t, "the error", r.turn(t.Context(), s, prompt, loop.EndFailed).Error, "out of memory", "137")
		await(t, gone, "its child is still running")
		if r.protocol != "cmd" {
			r.turn(t.Context(), s, "again", loop.EndFailed)
		}
	})
}

func TestAnAgentThatStaysAliveIsEndedAndItsResultKept(t *testing.T) {
	eachFake(t, func(t *testing.T, r *rig) {
		t.Parallel()
		r.options.Env = append(r.options.Env, "FAKE_STUBBORN=1")
		child, _, gone := running(r)
		s := r.open()
		r.turn(t.Context(), s, "BASH exec 3>pipe; "+strings.TrimSuffix(child, "> pipe")+" &", loop.EndFinished)
		s.Close()
		await(t, gone, "its child is still running")
	})
}

func TestAnAgentThatIgnoresAnInterruptIsKilled(t *testing.T) {
	eachFake(t, func(t *testing.T, r *rig) {
		t.Parallel()
		command, started, gone := running(r)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-started; cancel() }()
		r.turn(ctx, r.open(), "BASH "+command, loop.EndStopped)
		await(t, gone, "it is still running")
	})
}

func TestClosingStopsATurn(t *testing.T) {
	eachFake(t, func(t *testing.T, r *rig) {
		command, started, gone := running(r)
		s := r.open()
		go func() { <-started; s.Close() }()
		r.turn(t.Context(), s, "BASH "+command, loop.EndStopped)
		await(t, gone, "it is still running")
	})
}

func TestATurnThatIsCancelledBeforehandIsNotSent(t *testing.T) {
	eachFake(t, func(t *testing.T, r *rig) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		s := r.open()
		r.turn(ctx, s, "NEVER", loop.EndStopped)
		r.turn(t.Context(), s, "JOB", loop.EndFinished)
		if strings.Contains(r.Last().Body, "NEVER") || len(r.Requests()) != 1 {
			t.Errorf("requests: %+v", r.Requests())
		}
	})
}

func TestFinalEventsAreReadByTheirFields(t *testing.T) {
	const (
		at       = `4102444800`
		good     = `{"type":"result","subtype":"success","result":"done"}`
		rejected = `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":` + at + `}}` + "\n"
		overage  = `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","isUsingOverage":true,"resetsAt":` + at + `}}` + "\n"
		prose    = `The log says: You have exhausted your daily quota`
	)
	claude := func(kind, text string) string {
		return `{"type":"assistant","error":"` + kind + `","message":{"content":[{"type":"text","text":"` + text + `"}]}}` + "\n" +
			`{"type":"result","subtype":"success","is_error":true,"result":"` + text + `"}`
	}
	codex := func(name, text string) string {
		return `{"method":"turn/completed","params":{"threadId":"fake-session",` +
			`"turn":{"id":"turn","status":"failed","error":{"codexErrorInfo":"` + name + `","message":"` + text + `"}}}}`
	}
	acp := func(rest string) string { return `{"id":$ID,` + rest + `}` }
	update := func(u string) string { return `{"method":"session/update","params":{"update":` + u + `}}` + "\n" }
	said := update(`{"sessionUpdate":"agent_message_chunk","content":{"text":"something"}}`)
	for _, c := range []struct {
		protocol, name, lines string
		want                  loop.End
		resets, allowOverage  bool
	}{
		{protocol: "claude", name: "a warning", want: loop.EndFinished,
			lines: `{"type":"rate_limit_event","rate_limit_info":{"status":"allowed_warning","overageStatus":"rejected"}}` + "\n" + good},
		{protocol: "claude", name: "rejected yet finished", lines: rejected + good, want: loop.EndFinished},
		{protocol: "claude", name: "rejected", lines: rejected + claude("rate_limit", "no"), want: loop.EndUsageLimit, resets: true},
		{protocol: "claude", name: "overage", lines: overage + good, want: loop.EndUsageLimit, resets: true},
		{protocol: "claude", name: "overage allowed", lines: overage + good, want: loop.EndFinished, allowOverage: true},
		{protocol: "claude", name: "spend limit", lines: rejected + claude("rate_limit", "You’ve hit your monthly spend limit"),
			want: loop.EndBilling},
		{protocol: "claude", name: "on hold", lines: claude("account_on_hold", "no"), want: loop.EndBilling},
		{protocol: "claude", name: "a cloud's credentials", lines: claude("cloud_credential_error", "no"), want: loop.EndLogin},
		{protocol: "claude", name: "throttled", lines: claude("rate_limit", "Server is temporarily limiting requests (not your usage limit)"),
			want: loop.EndOutage},
		{protocol: "claude", name: "a pattern of the user's", lines: claude("unknown", "gateway says: out of juice"), want: loop.EndUsageLimit},
		{protocol: "claude", name: "prose in a failed turn", lines: claude("", prose), want: loop.EndFailed},
		{protocol: "claude", name: "cut short", lines: `{"type":"result","subtype":"success","result":"so","stop_reason":"max_tokens"}`,
			want: loop.EndFailed},
		{protocol: "codex", name: "limit", lines: codex("usageLimitExceeded", "Try again later."), want: loop.EndUsageLimit},
		{protocol: "codex", name: "limit, told in parts", want: loop.EndUsageLimit, resets: true,
			lines: `{"method":"account/rateLimits/updated","params":{"rateLimits":{"secondary":{"usedPercent":100,"resetsAt":` + at + `}}}}` + "\n" +
				`{"method":"account/rateLimits/updated","params":{"rateLimits":{"primary":{"usedPercent":5},"secondary":null}}}` +
				"\n" + codex("usageLimitExceeded", "no")},
		{protocol: "codex", name: "credits", lines: codex("usageLimitExceeded", "Your workspace is out of credits."), want: loop.EndBilling},
		{protocol: "codex", name: "spend limit", lines: codex("projectSpendLimitExceeded", "no"), want: loop.EndBilling},
		{protocol: "codex", name: "login", lines: codex("other", "Your access token could not be refreshed."), want: loop.EndLogin},
		{protocol: "codex", name: "model", lines: codex("modelNotFound", "no"), want: loop.EndUnavailable},
		{protocol: "codex", name: "a question that waits for no answer", want: loop.EndAsked,
			lines: `{"method":"item/completed","params":{"threadId":"fake-session",` +
				`"item":{"type":"agentMessage","text":"Why?","questions":[{"title":"Why?"}]}}}` + "\n" +
				strings.Replace(codex("", ""), "failed", "completed", 1)},
		{protocol: "acp", name: "login", lines: acp(`"error":{"code":-32000,"message":"no"}`), want: loop.EndLogin},
		{protocol: "acp", name: "limit", want: loop.EndUsageLimit, resets: true,
			lines: acp(`"error":{"code":-32003,"message":"no","data":{"resetsAt":"2100-01-01T00:00:00.000Z"}}`)},
		{protocol: "acp", name: "limit by meter", want: loop.EndUsageLimit, resets: true,
			lines: `{"method":"quota/status_update","params":{"pools":[{"meters":[{"status":"exceeded","resetsAt":"2100-01-01T00:00:00Z"}]}]}}` +
				"\n" +
				acp(`"error":{"code":-32603,"message":"no","data":{"errorKind":"rate_limit"}}`)},
		{protocol: "acp", name: "cut short", lines: said + acp(`"result":{"stopReason":"max_tokens"}`), want: loop.EndFailed},
		{protocol: "acp", name: "an adapter's hidden failure", want: loop.EndFailed,
			lines: said + update(`{"sessionUpdate":"session_info_update","_meta":{"codex":{"threadStatus":{"type":"systemError"}}}}`) +
				acp(`"result":{"stopReason":"end_turn"}`)},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachFake(t, func(t *testing.T, r *rig) {
				r.options.Unattended = true
				got := r.open().Turn(t.Context(), agent.TurnInput{
					Prompt: "BASH cat <<END\n" + c.lines + "\nEND\nfalse", AllowOverage: c.allowOverage, LimitPatterns: []string{`out of \w+ce`},
				})
				if got.End != c.want || got.ResetAt.Equal(time.Unix(4102444800, 0)) != c.resets {
					t.Errorf("got %+v, want %s", got, c.want)
				}
			}, c.protocol)
		})
	}
}

func TestClaudesTokensIncludeThoseOfCompaction(t *testing.T) {
	const result = `{"type":"result","subtype":"success","result":"done","usage":{"input_tokens":10},` +
		`"modelUsage":{"large":{"inputTokens":10},"small":{"cacheReadInputTokens":9000,"outputTokens":500}}}`
	eachFake(t, func(t *testing.T, r *rig) {
		if got := r.open().Turn(t.Context(), agent.TurnInput{Prompt: "BASH cat <<END\n" + result + "\nEND\nfalse"}); got.Usage.Tokens != 9510 {
			t.Errorf("%+v", got)
		}
	}, "claude")
}
