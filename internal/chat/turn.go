package chat

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/awake"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/engine/budget"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
)

const titleLength = 60

// answer takes the turn of one message. Ticks and typed messages both come this way.
func (cv *conversation) answer(ctx context.Context, m rules.Message) loop.Result {
	defer cv.log.flush()
	if cmd, args := cv.commandIn(m.Text); cmd != nil {
		cv.report(cmd.run(cv, ctx, args)) // It kept its place behind the messages typed before it.
		return loop.Result{End: loop.EndFinished}
	}
	cv.agent.turnMu.Lock()
	defer cv.agent.turnMu.Unlock()
	c, v := cv.current()
	shown := transcript.Entry{Kind: transcript.Prompt, Text: secret.New(v.env).Mask(m.Text)}
	if m.Tick > 0 {
		shown.ID = FromLoop
	}
	before, err := cv.end()
	cv.write(shown)
	if err == nil {
		err = cv.update(func(c *rules.Chat) {
			c.Title, c.Updated = cmp.Or(c.Title, text.Title(shown.Text, titleLength)), time.Now()
		})
	}
	if err != nil {
		return agent.ResultOf(err)
	}
	s, err := cv.ensureAgent(ctx, c)
	if err != nil {
		return agent.ResultOf(err)
	}
	t, briefs, err := cv.compose(s, v, m, before)
	if err == nil {
		err = cv.notePrograms(ctx, s)
	}
	if err != nil {
		return agent.ResultOf(err)
	}
	result := cv.runWithinBudget(ctx, s, t, m.Tick > 0)
	cv.report(cv.undoPrograms(true))
	s.briefed = briefs && s.session.Info().ID != "" && (s.briefed || result.End == loop.EndFinished)
	cv.noteAgentInfo(s)
	cv.report(cv.record(s, result))
	cv.keepWork(v)
	if result.End == loop.EndLogin {
		cv.stopAgent() // The next agent will read the new login.
	}
	return result
}

// runWithinBudget runs a turn, and counts it toward the daily budget. Only a loop's
// tick is held to that budget, since the person is there for what they type.
func (cv *conversation) runWithinBudget(ctx context.Context, s *agentSession, t runner.TurnOptions, tick bool) loop.Result {
	a, err := registry.Find(s.agent)
	if err != nil {
		return agent.ResultOf(err)
	}
	request := budget.Request{Agent: a, Profile: s.chat.Profile, Role: s.chat.Role()}
	var counted *budget.Turn
	if tick {
		counted, ctx, err = cv.ops.Budget().Start(ctx, request, cv.write)
	} else {
		counted = cv.ops.Budget().Count(request)
	}
	if err != nil {
		return agent.ResultOf(err)
	}
	defer awake.Hold()()
	return counted.End(s.session.Run(ctx, t, func(e transcript.Entry) {
		counted.Observe(e)
		// The transcript has the message as it was typed, without what Rondo added.
		if e.Kind != transcript.Prompt {
			cv.write(e)
		}
	}))
}

// compose makes a message into a turn, and says whether the agent will then know
// the conversation, which lies before the given cursor.
func (cv *conversation) compose(s *agentSession, v *openState, m rules.Message, before int64) (runner.TurnOptions, bool, error) {
	settings, _ := cv.machine.Config.Current()
	t := runner.TurnOptions{Number: m.Tick, Ask: cv.ask, AllowOverage: settings.AllowOverage, LimitPatterns: settings.LimitPatterns}
	var native bool
	var err error
	t.Prompt, native = expand(m.Text, s.chat.Dir, v.env, s.session.Info().Commands)
	if m.SelfPaced {
		t.Prompt, err = prompt.SelfPaced(t.Prompt)
		if err != nil {
			return t, false, err
		}
	}
	// A cmd: agent has no session, and in a plain chat is sent each message alone.
	if s.briefed || s.chat.LoopID == "" && strings.HasPrefix(s.agent, "cmd:") {
		return t, true, nil
	}
	earlier, err := transcript.Before(cv.log.path, before, recapWindow)
	agentReplied := slices.ContainsFunc(earlier.Entries, func(e transcript.Entry) bool { return e.Kind == transcript.Text })
	switch {
	case err != nil, s.chat.LoopID == "" && !agentReplied:
		return t, true, err
	case native:
		return t, false, nil // An agent knows its own command only at the very start of a prompt.
	}
	b := prompt.Briefing{Chat: s.chat, Earlier: recap(earlier.Entries)}
	if v.loan != nil {
		b.Task, b.Memory = v.loan.Task, !v.loan.Loop.Spec.NoMemory
	}
	t.Prompt, err = prompt.Brief(b, t.Prompt)
	return t, true, err
}

// record saves what a turn spent, and the session that can take the next.
func (cv *conversation) record(s *agentSession, result loop.Result) error {
	err := cv.update(func(c *rules.Chat) {
		c.Usage, c.Updated = c.Usage.Plus(result.Usage), time.Now()
		if s.briefed && c.Agent == s.chat.Agent && c.Kind != rules.PrepareChat {
			c.Session = s.session.Info().ID
		}
	})
	if result.Usage == (spec.Usage{}) {
		return err
	}
	return cmp.Or(cv.machine.Store.Write(func(tx *store.Tx) { tx.AddSpend(time.Now(), result.Usage) }), err)
}

// What an agent is told of an earlier conversation is bounded, in bytes.
const (
	recapWindow = 2 << 20
	recapWhole  = 80 << 10
	recapTool   = 1000
)

// recap writes a conversation out for an agent that was not there.
func recap(entries []transcript.Entry) string {
	var b strings.Builder
	for _, e := range transcript.Join(entries) {
		switch line := strings.TrimSpace(e.Text); {
		case line == "":
		case e.Kind == transcript.Prompt:
			b.WriteString("[user]\n" + line + "\n\n")
		case e.Kind == transcript.Text:
			b.WriteString("[you]\n" + line + "\n\n")
		case e.Kind == transcript.Tool, e.Kind == transcript.ToolEnd:
			b.WriteString("[" + string(e.Kind) + "] " + transcript.Clip(line, recapTool) + "\n\n")
		case e.ID == FromRondo:
			b.WriteString("[rondo]\n" + line + "\n\n")
		}
	}
	return transcript.Clip(strings.TrimSpace(b.String()), recapWhole)
}
