package chat

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/transcript"
)

const titleLength = 60

// answer takes the turn of one message. Ticks and typed messages both come this way.
func (r *room) answer(ctx context.Context, m loop.Message) loop.Result {
	defer r.flush()
	if cmd, args := r.commandIn(m.Text); cmd != nil {
		r.report(cmd.run(r, ctx, args)) // It kept its place behind the messages typed before it.
		return loop.Result{End: loop.EndFinished}
	}
	r.floor.Lock()
	defer r.floor.Unlock()
	c, v := r.present()
	shown := transcript.Entry{Kind: transcript.Prompt, Text: secret.New(v.env).Mask(m.Text)}
	if m.Tick > 0 {
		shown.ID = FromLoop
	}
	before, err := r.end()
	r.write(shown)
	if err == nil {
		err = r.update(func(c *loop.Chat) {
			c.Title, c.Updated = cmp.Or(c.Title, loop.Title(shown.Text, titleLength)), time.Now()
		})
	}
	if err != nil {
		return agent.ResultOf(err)
	}
	s, err := r.sit(ctx, c)
	if err != nil {
		return agent.ResultOf(err)
	}
	t, briefs, err := r.compose(s, v, m, before)
	if err == nil {
		err = r.notePrograms(ctx, s)
	}
	if err != nil {
		return agent.ResultOf(err)
	}
	result := s.session.Run(ctx, t, func(e transcript.Entry) {
		// The transcript has the message as it was typed, without what Rondo added.
		if e.Kind != transcript.Prompt {
			r.write(e)
		}
	})
	r.report(r.vetPrograms(true))
	s.briefed = briefs && s.session.Info().ID != "" && (s.briefed || result.End == loop.EndFinished)
	r.learn(s)
	r.report(r.record(s, result))
	r.keepMemory(v)
	if result.End == loop.EndLogin {
		r.dismiss() // The next agent will read the new login.
	}
	return result
}

// compose makes a message into a turn, and says whether the agent will then know
// the conversation, which lies before the given cursor.
func (r *room) compose(s *seat, v *visit, m loop.Message, before int64) (t runner.TurnOptions, briefs bool, err error) {
	settings, _ := r.engine.Config.Current()
	t = runner.TurnOptions{Number: m.Tick, Ask: r.ask, AllowOverage: settings.AllowOverage, LimitPatterns: settings.LimitPatterns}
	if left := r.engine.DayLeft(); left != nil && m.Tick > 0 {
		if t.Budget.CostUSD = *left; *left <= 0 {
			return t, false, agent.Fail(loop.EndOverBudget, "the daily budget is spent; raise daily_budget in config.yaml to go on today")
		}
	}
	var native bool
	t.Prompt, native = expand(m.Text, s.chat.Dir, v.env, s.session.Info().Commands)
	if m.SelfPaced {
		if t.Prompt, err = prompt.SelfPaced(t.Prompt); err != nil {
			return t, false, err
		}
	}
	// A cmd: agent has no session, and in a plain chat is sent each message alone.
	if s.briefed || s.chat.LoopID == "" && strings.HasPrefix(s.agent, "cmd:") {
		return t, true, nil
	}
	earlier, err := transcript.Before(r.logPath(), before, recapWindow)
	spoken := slices.ContainsFunc(earlier.Entries, func(e transcript.Entry) bool { return e.Kind == transcript.Text })
	switch {
	case err != nil, s.chat.LoopID == "" && !spoken:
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
func (r *room) record(s *seat, result loop.Result) error {
	err := r.update(func(c *loop.Chat) {
		c.Usage, c.Updated = c.Usage.Plus(result.Usage), time.Now()
		if s.briefed && c.Agent == s.chat.Agent && c.Kind != loop.PrepareChat {
			c.Session = s.session.Info().ID
		}
	})
	if result.Usage == (loop.Usage{}) {
		return err
	}
	return cmp.Or(r.engine.Store.Write(func(tx *store.Tx) { tx.AddSpend(time.Now(), result.Usage) }), err)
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
		switch text := strings.TrimSpace(e.Text); {
		case text == "":
		case e.Kind == transcript.Prompt:
			b.WriteString("[user]\n" + text + "\n\n")
		case e.Kind == transcript.Text:
			b.WriteString("[you]\n" + text + "\n\n")
		case e.Kind == transcript.Tool, e.Kind == transcript.ToolEnd:
			b.WriteString("[" + string(e.Kind) + "] " + transcript.Clip(text, recapTool) + "\n\n")
		case e.ID == FromRondo:
			b.WriteString("[rondo]\n" + text + "\n\n")
		}
	}
	return transcript.Clip(strings.TrimSpace(b.String()), recapWhole)
}
