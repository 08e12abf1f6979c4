package runner

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/sandbox"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// fake is an agent that plays a function, and claims to have finished however
// its turn was ended.
type fake struct {
	agent.Session
	play func(context.Context, agent.TurnInput)
}

func (f fake) Turn(ctx context.Context, t agent.TurnInput) loop.Result {
	f.play(ctx, t)
	return loop.Result{End: loop.EndFinished, Reply: "done"}
}

func discard(transcript.Entry) {}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func TestLimits(t *testing.T) {
	const day = 24 * time.Hour
	// does sends an entry every five minutes, and then stays quiet for a day.
	does := func(entries ...transcript.Entry) func(context.Context, agent.TurnInput) {
		return func(ctx context.Context, t agent.TurnInput) {
			for _, e := range entries {
				pause(ctx, 5*time.Minute)
				t.Sink(e)
				if e.Kind != transcript.Notice {
					t.Alive()
				}
			}
			pause(ctx, day)
		}
	}
	text, retry := transcript.Entry{Kind: transcript.Text}, transcript.Entry{Kind: transcript.Notice}
	tool, toolEnd := transcript.Entry{Kind: transcript.Tool}, transcript.Entry{Kind: transcript.ToolEnd}
	spent := func(tokens int64, cost float64) transcript.Entry {
		return transcript.Entry{Kind: transcript.Spent, Usage: spec.Usage{Tokens: tokens, CostUSD: cost}}
	}
	slowPerson := func(ctx context.Context, _ agent.Request) agent.Answer {
		pause(ctx, time.Hour)
		return agent.Answer{Allow: true}
	}
	for _, c := range []struct {
		name    string
		command bool
		turn    TurnOptions
		play    func(context.Context, agent.TurnInput)
		end     loop.End
		minutes time.Duration
	}{
		{name: "silence", play: does(), end: loop.EndFailed, minutes: 10},
		{name: "text starts it anew", play: does(text, text), end: loop.EndFailed, minutes: 20},
		{name: "a retry does not", play: does(retry, retry), end: loop.EndFailed, minutes: 10},
		{name: "an open tool excuses it", play: does(tool, retry, retry, retry, toolEnd), end: loop.EndFailed, minutes: 35},
		{name: "a tool that never closes", turn: TurnOptions{Time: time.Hour},
			play: does(tool, tool, toolEnd), end: loop.EndTimedOut, minutes: 60},
		{name: "a command may be silent", command: true, play: does(), end: loop.EndFinished, minutes: 24 * 60},
		{name: "unless told not to", command: true, turn: TurnOptions{Silence: time.Minute}, play: does(), end: loop.EndFailed, minutes: 1},
		{name: "a person may take their time", turn: TurnOptions{Ask: slowPerson}, end: loop.EndFailed,
			minutes: 70, play: func(ctx context.Context, t agent.TurnInput) {
				t.Ask(ctx, agent.Request{Kind: agent.Question})
				pause(ctx, day)
			}},
		{name: "tokens", turn: TurnOptions{Budget: spec.Usage{Tokens: 100}},
			play: does(spent(100, 9), spent(101, 9)), end: loop.EndOverBudget, minutes: 10},
		{name: "cost", turn: TurnOptions{Budget: spec.Usage{CostUSD: 1}}, play: does(spent(999, 0.5), spent(999, 1.5)),
			end: loop.EndOverBudget, minutes: 10},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				s := &Session{agent: fake{play: c.play}, toolsVisible: !c.command}
				r := s.Run(t.Context(), c.turn, discard)
				if took := time.Since(began); r.End != c.end || took != c.minutes*time.Minute {
					t.Errorf("ended as %s after %v: %s", r.End, took, r.Error)
				}
			})
		})
	}
}

func TestOurCancelWinsOverTheAgentsAnswer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := &Session{agent: fake{play: func(context.Context, agent.TurnInput) { cancel() }}}
	if r := s.Run(ctx, TurnOptions{}, discard); r.End != loop.EndStopped || r.Reply != "done" {
		t.Errorf("got %+v", r)
	}
}

func TestRequests(t *testing.T) {
	var (
		inside  = agent.Request{Kind: agent.Edit, Tool: "Write", Paths: []string{"/ws/a"}}
		outside = agent.Request{Kind: agent.Edit, Tool: "Write", Paths: []string{"/ws/a", "/etc/b"}}
		hidden  = agent.Request{Kind: agent.Read, Paths: []string{"/hidden/c"}}
		command = agent.Request{Kind: agent.Execute, Title: "curl -H sesame-1234"}
		tool    = agent.Request{Kind: agent.MCP, Server: "mail", Tool: "send"}
		ask     = agent.Request{Kind: agent.Question}
		plan    = agent.Request{Kind: agent.Plan}
	)
	for _, c := range []struct {
		permission spec.Permission
		allow      string
		attended   bool
		request    agent.Request
		want       string
	}{
		{spec.Edits, "", false, inside, "allowed"},
		{spec.Edits, "", false, command, "allowed"},
		{spec.Edits, "", false, outside, "edit /ws/a, /etc/b"},
		{spec.Edits, "", false, hidden, "read /hidden/c"},
		{spec.Edits, "", false, tool, "mail/send"},
		{spec.Edits, "mail/read", false, tool, "mail/send"},
		{spec.Edits, "mail/send", false, tool, "allowed"},
		{spec.Edits, "mcp__mail__send", false, tool, "allowed"},
		{spec.Edits, "mail", false, tool, "allowed"},
		{spec.Edits, "", true, tool, "asked mail/send"},
		{spec.Edits, "", true, outside, "edit /ws/a, /etc/b"},
		{spec.Full, "", false, outside, "allowed"},
		{spec.Full, "", false, tool, "allowed"},
		{spec.Full, "", false, ask, "later"},
		{spec.Full, "", false, plan, "later"},
		{spec.Full, "", true, plan, "asked"},
		{spec.Ask, "", true, inside, "asked edit /ws/a"},
		{spec.Ask, "", false, command, "curl -H [secret]"},
	} {
		var got []string
		s := &Session{place: Place{Permission: c.permission}, options: Options{Allow: []string{c.allow}}, masker: secret.New(nil, "sesame-1234")}
		if c.permission.Sandboxed() {
			s.policy = &sandbox.Policy{Writable: []string{"/ws"}, Unreadable: []string{"/hidden"}}
		}
		s.agent = fake{play: func(ctx context.Context, t agent.TurnInput) {
			if answer := t.Ask(ctx, c.request); answer.Allow {
				got = append(got, "allowed")
			} else if answer.Later {
				got = append(got, "later")
			}
		}}
		var turn TurnOptions
		if c.attended {
			turn.Ask = func(context.Context, agent.Request) agent.Answer {
				got = append(got, "asked")
				return agent.Answer{}
			}
		}
		denied := s.Run(t.Context(), turn, discard).Denied
		if got := strings.Join(slices.Concat(got, denied), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
