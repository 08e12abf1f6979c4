package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
)

// command is a line that Rondo answers itself.
type command struct {
	name, args, about string
	run               func(r *room, ctx context.Context, args string) error
	// inOrder is set for one that must wait for the messages typed before it.
	inOrder bool
	// only, if set, is the one kind of chat that has it.
	only loop.ChatKind
}

func commandsOf(kind loop.ChatKind) []command {
	return slices.DeleteFunc([]command{
		{name: "/loop", args: "[INTERVAL] PROMPT", about: "Repeat a prompt; also /loop list, stop and help", run: (*room).loop},
		{name: "/stop", about: "End the turn, the queued messages and the loop", run: (*room).stop},
		{name: "/goal", args: "TEXT", about: "Draft a goal loop, for you to start", run: (*room).goal, only: loop.ProjectChat},
		{name: "/done", about: "End the preparation, and try its checks", run: (*room).done, inOrder: true, only: loop.PrepareChat},
		{name: "/model", args: "[MODEL [EFFORT]]", about: "List the models, or choose one", run: (*room).model, inOrder: true},
		{name: "/agent", args: "AGENT", about: "Go on with another agent", run: (*room).agent, inOrder: true},
		{name: "/plan", args: "[on|off]", about: "Have the agent plan, and not act", run: (*room).plan, inOrder: true},
		{name: "/add-dir", args: "DIR", about: "Share another folder with the agent", run: (*room).addDir, inOrder: true},
		{name: "/help", about: "List these commands", run: (*room).help},
		{name: "/quit", about: "Close the chat, which ends its loop", run: (*room).leave},
	}, func(c command) bool { return c.only != "" && c.only != kind })
}

// commandIn returns the command that a line starts with, if it is one of ours.
func (r *room) commandIn(text string) (*command, string) {
	word, args := loop.FirstWord(text)
	c, _ := r.present()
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
	text := strings.TrimSpace(m.Text)
	return cs.act(m.Ref, func(r *room) error {
		if err := r.open(ctx, nil); err != nil {
			return err
		}
		v := r.summary()
		cmd, args := r.commandIn(text)
		if cmd != nil && (!cmd.inOrder || !v.Busy) {
			return cmd.run(r, ctx, args)
		}
		if cmd == nil && len(v.Cards) > 0 && text != "" {
			if reply, ok := replyIn(text, v.Cards[0]); ok {
				return r.settle(reply)
			}
		}
		return r.pacer.apply(loop.Typed{Text: text})
	})
}

func (r *room) stop(context.Context, string) error { return r.pacer.apply(loop.Stop{}) }

func (r *room) leave(context.Context, string) error { return r.close("the chat was closed") }

func (r *room) help(context.Context, string) error {
	c, _ := r.present()
	var b strings.Builder
	for _, cmd := range commandsOf(c.Kind) {
		fmt.Fprintf(&b, "%-25s %s\n", cmd.name+" "+cmd.args, cmd.about)
	}
	r.tell("%sAny other /name is a command or a skill of the agent's.", b.String())
	return nil
}

const loopHelp = `/loop 5m PROMPT   Repeat it, 5m after each tick ends (30s to 1d)
/loop PROMPT      Let the agent choose each delay, and when to stop
/loop list        Show this chat's loop
/loop stop        End it, and let a running turn finish
A loop ends by itself after 12 hours, or 7 days if its interval is over an hour;
--until TIME sets another end. It also ends when the chat closes.`

func (r *room) loop(_ context.Context, args string) error {
	now := r.now()
	order, err := loop.ParseLoop(args, now)
	if err != nil {
		return err
	}
	switch present := r.pacer.talk().Loop; {
	case order.Verb == loop.LoopStart:
		return r.repeat(order)
	case order.Verb == loop.LoopHelp:
		r.tell("%s", loopHelp)
	case present == nil:
		r.tell("No loop is running in this chat.")
	case order.Verb == loop.LoopList:
		r.tell("%s", present.Describe(now))
	default:
		r.pacer.hear(loop.EndLoop{Why: "it was stopped"})
	}
	return nil
}

func (r *room) repeat(order loop.RepeatOrder) error {
	if cmd, _ := r.commandIn(order.Prompt); cmd != nil {
		return loop.Invalid("prompt", "a loop cannot repeat %s; give it a message or a skill", cmd.name)
	}
	if r.skillIn(order.Prompt).startsLoop() {
		return loop.Invalid("prompt", "that skill starts a /loop, and a loop cannot start a /loop")
	}
	return r.pacer.apply(loop.Repeat{Order: order, Ground: r.ground(order.Prompt)})
}

func (r *room) goal(ctx context.Context, text string) error {
	if err := r.vetPrograms(false); err != nil {
		return err
	}
	c, v := r.present()
	spec := loop.Defaults(loop.KindGoal)
	spec.Text, spec.Profile = text, c.Profile
	made, err := r.engine.Create(ctx, loop.Owner, engine.Creation{Dir: c.Dir, Spec: spec, Then: engine.ThenDraft, Env: v.env})
	if err == nil {
		r.tell("Drafted the goal loop %s. Give it checks with `rondo prepare %[1]s` or `rondo edit %[1]s --check CMD`, and start it with `rondo run %[1]s`.", made.View.Slug)
	}
	return err
}
