package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
)

// command is a line that Rondo answers itself.
type command struct {
	name, args, about string
	run               func(cv *conversation, ctx context.Context, args string) error
	// inOrder is set for one that must wait for the messages typed before it.
	inOrder bool
	// only, if set, is the one kind of chat that has it.
	only rules.ChatKind
}

func commandsOf(kind rules.ChatKind) []command {
	return slices.DeleteFunc([]command{
		{name: "/loop", args: "[INTERVAL] PROMPT", about: "Repeat a prompt; also /loop list, stop and help", run: (*conversation).loop},
		{name: "/stop", about: "End the turn, the queued messages and the loop", run: (*conversation).stop},
		{name: "/goal", args: "TEXT", about: "Draft a goal loop, for you to start", run: (*conversation).goal, only: rules.ProjectChat},
		{name: "/done", about: "End the preparation, and try its checks", run: (*conversation).done, inOrder: true, only: rules.PrepareChat},
		{name: "/model", args: "[MODEL [EFFORT]]", about: "List the models, or choose one", run: (*conversation).model, inOrder: true},
		{name: "/agent", args: "AGENT", about: "Go on with another agent", run: (*conversation).switchAgent, inOrder: true},
		{name: "/plan", args: "[on|off]", about: "Have the agent plan, and not act", run: (*conversation).plan, inOrder: true},
		{name: "/add-dir", args: "DIR", about: "Share another folder with the agent", run: (*conversation).addDir, inOrder: true},
		{name: "/help", about: "List these commands", run: (*conversation).help},
		{name: "/quit", about: "Close the chat, which ends its loop", run: (*conversation).quit},
	}, func(c command) bool { return c.only != "" && c.only != kind })
}

// commandIn returns the command that a line starts with, if it is one of ours.
func (cv *conversation) commandIn(line string) (*command, string) {
	word, args := rules.FirstWord(line)
	c, _ := cv.current()
	for _, cmd := range commandsOf(c.Kind) {
		if strings.EqualFold(word, cmd.name) {
			return &cmd, args
		}
	}
	return nil, ""
}

// Message is a line that the person has sent.
type Message struct {
	Ref
	Text string `json:"text"`
}

// Send takes a command, the reply to an open card, or a message for the agent.
// It opens a closed chat, and does not wait for the turn.
func (cs *Chats) Send(ctx context.Context, m Message) (View, error) {
	line := strings.TrimSpace(m.Text)
	return cs.operate(m.Ref, func(cv *conversation) error {
		if err := cv.open(ctx, nil); err != nil {
			return err
		}
		cv.sayWarnings()
		v := cv.summary()
		cmd, args := cv.commandIn(line)
		if cmd != nil && (!cmd.inOrder || !v.Busy) {
			return cmd.run(cv, ctx, args)
		}
		if cmd == nil && len(v.Cards) > 0 && line != "" {
			if reply, ok := replyIn(line, v.Cards[0]); ok {
				return cv.answerCard(reply)
			}
		}
		return cv.scheduler.apply(rules.Typed{Text: line})
	})
}

func (cv *conversation) stop(context.Context, string) error { return cv.scheduler.apply(rules.Stop{}) }

func (cv *conversation) quit(context.Context, string) error { return cv.close("the chat was closed") }

func (cv *conversation) help(context.Context, string) error {
	c, _ := cv.current()
	var b strings.Builder
	for _, cmd := range commandsOf(c.Kind) {
		fmt.Fprintf(&b, "%-25s %s\n", cmd.name+" "+cmd.args, cmd.about)
	}
	cv.tell("%sAny other /name is a command or a skill of the agent's.", b.String())
	return nil
}

// StopLoop is the line that a "Stop loop" button sends. Unlike Stop, it lets the running turn finish.
const StopLoop = "/loop stop"

const loopHelp = `/loop 5m PROMPT   Repeat it, 5m after each tick ends (30s to 1d)
/loop PROMPT      Let the agent choose each delay, and when to stop
/loop list        Show this chat's loop
/loop stop        End it, and let a running turn finish
A loop ends by itself after 12 hours, or 7 days if its interval is over an hour;
--until TIME sets another end. It also ends when the chat closes.`

func (cv *conversation) loop(_ context.Context, args string) error {
	now := cv.now()
	command, err := rules.ParseLoop(args, now)
	if err != nil {
		return err
	}
	switch running := cv.scheduler.current().Loop; {
	case command.Verb == rules.LoopStart:
		return cv.repeat(command)
	case command.Verb == rules.LoopHelp:
		cv.tell("%s", loopHelp)
	case running == nil:
		cv.tell("No loop is running in this chat.")
	case command.Verb == rules.LoopList:
		cv.tell("%s", running.Describe(now))
	default:
		cv.scheduler.mustApply(rules.EndLoop{Why: "it was stopped"})
	}
	return nil
}

func (cv *conversation) repeat(command rules.LoopCommand) error {
	if cmd, _ := cv.commandIn(command.Prompt); cmd != nil {
		return fault.Invalid("prompt", "a loop cannot repeat %s; give it a message or a skill", cmd.name)
	}
	if startsLoop(cv.skillIn(command.Prompt)) {
		return fault.Invalid("prompt", "that skill starts a /loop, and a loop cannot start a /loop")
	}
	return cv.scheduler.apply(rules.StartLoop{Command: command, Conditions: cv.conditions(command.Prompt)})
}

func (cv *conversation) goal(ctx context.Context, line string) error {
	if err := cv.undoPrograms(false); err != nil {
		return err
	}
	c, v := cv.current()
	draft := spec.Defaults(spec.KindGoal)
	draft.Text, draft.Profile = line, c.Profile
	made, err := cv.ops.Create(ctx, loop.Owner, ops.Creation{Dir: c.Dir, Spec: draft, Then: ops.ThenDraft, Env: v.env})
	if err == nil {
		cv.advise(loop.Info, "Drafted the goal loop "+made.View.Slug+".", next.OnLoop(made.View.Slug, []next.Action{
			next.Prepare.To("Work out its checks"), next.Edit.To("Or give it one").With("check", "CMD"), next.Run.To("Start it"),
		}))
	}
	return err
}
