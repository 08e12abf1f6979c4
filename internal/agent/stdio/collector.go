package stdio

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// Collector gathers what a driver reads during one turn. Once the turn is over it
// drops all that it is told, and refuses every request.
type Collector struct {
	spec     agent.TurnInput
	ownTools bool
	// ctx ends when the turn is stopped, given up or over.
	ctx    context.Context
	cancel context.CancelFunc
	// done is closed when the agent's final event has come.
	done   chan struct{}
	finish sync.Once

	mu       sync.Mutex
	over     bool
	failure  *agent.Failure
	gaveUp   bool
	question string
	reply    []byte
	replyID  string
	replyOld bool // a tool was called since, so new text is a new message
	acted    bool
	tools    []string // the calls that are open
	usage    spec.Usage
}

// Begin makes a turn the current one. Wait must follow.
func (c *Child) Begin(ctx context.Context, spec agent.TurnInput) *Collector {
	t := &Collector{spec: spec, ownTools: c.ownTools, done: make(chan struct{})}
	t.ctx, t.cancel = context.WithCancel(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turn = t
	if !c.Ended() {
		c.stderrTail = nil
	}
	return t
}

// Current returns the latest turn, which may be over.
func (c *Child) Current() *Collector {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.turn
}

func noTurn() *Collector {
	t := &Collector{over: true, done: make(chan struct{})}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	t.cancel()
	return t
}

// Context ends when the turn is stopped, given up or over.
func (t *Collector) Context() context.Context { return t.ctx }

// Classify reads the program's own error text, with the user's patterns.
func (t *Collector) Classify(text string) *agent.Failure {
	return agent.Classify(transcript.Head(text, maxTitle), time.Now(), t.spec.LimitPatterns)
}

// AllowsOverage reports whether the user agreed to pay for extra usage.
func (t *Collector) AllowsOverage() bool { return t.spec.AllowOverage }

// Alive records a sign of life that has no entry.
func (t *Collector) Alive() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.alive()
}

// Outage records that the agent could not use the model service, and will try again.
func (t *Collector) Outage(cause string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.over && t.spec.Outage != nil {
		t.spec.Outage(transcript.Head(cause, maxTitle))
	}
}

// Say adds a chunk to the agent's message of that ID.
func (t *Collector) Say(id, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if text == "" {
		return
	}
	if t.replyOld || id != t.replyID {
		t.reply = t.reply[:0]
		t.replyID = id
		t.replyOld = false
	}
	t.acted = t.acted || strings.TrimSpace(text) != ""
	t.reply = append(t.reply, text...)
	if len(t.reply) > 4*MaxReply {
		t.reply = append(t.reply[:0], t.reply[len(t.reply)-2*MaxReply:]...)
	}
	t.emit(transcript.Entry{Kind: transcript.Text, ID: id, Text: text})
}

// Reply returns the agent's last message so far.
func (t *Collector) Reply() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(transcript.Tail(string(t.reply), MaxReply))
}

// Think adds a chunk of reasoning.
func (t *Collector) Think(id, text string) { t.chunk(transcript.Thought, id, text) }

// Output adds a chunk of a tool's output.
func (t *Collector) Output(id, text string) { t.chunk(transcript.Output, id, text) }

// Notice adds a line that is no sign of life.
func (t *Collector) Notice(text string) {
	t.chunk(transcript.Notice, "", transcript.Head(text, maxTitle))
}

func (t *Collector) chunk(kind transcript.Kind, id, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if text != "" {
		t.emit(transcript.Entry{Kind: kind, ID: id, Text: text})
	}
}

// ToolBegan opens a tool call, unless it is open already.
func (t *Collector) ToolBegan(id, title string) {
	if server, tool, isMCP := agent.SplitMCP(title); isMCP {
		title = server + ": " + tool
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.over && !slices.Contains(t.tools, id) {
		t.tools = append(t.tools, id)
		t.acted = true
		t.replyOld = true
		t.emit(transcript.Entry{Kind: transcript.Tool, ID: id, Text: oneLine(title)})
	}
}

// ToolEnded closes a tool call, if it is open.
func (t *Collector) ToolEnded(id, result string, failed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.Index(t.tools, id); i >= 0 {
		t.tools = slices.Delete(t.tools, i, i+1)
		t.emit(transcript.Entry{Kind: transcript.ToolEnd, ID: id, Text: transcript.Head(strings.TrimSpace(result), maxTitle), Failed: failed})
	}
}

// Spent records the turn's total so far.
func (t *Collector) Spent(u spec.Usage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if u != t.usage && !t.finished() {
		t.usage = u
		t.emit(transcript.Entry{Kind: transcript.Spent, Usage: u})
	}
}

func (t *Collector) emit(e transcript.Entry) {
	if e.Kind != transcript.Notice {
		t.alive()
	}
	if !t.over && t.spec.Sink != nil {
		e.At = time.Now()
		t.spec.Sink(e)
	}
}

func (t *Collector) alive() {
	if !t.over && t.spec.Alive != nil {
		t.spec.Alive()
	}
}

// Ask puts a request to the caller, and may wait long for the answer.
func (t *Collector) Ask(r agent.Request) agent.Answer { return t.AskWhile(t.ctx, r) }

// AskWhile is Ask for a request that the agent can withdraw, which ends ctx. That
// must come from Context.
func (t *Collector) AskWhile(ctx context.Context, r agent.Request) agent.Answer {
	if ctx.Err() != nil {
		return agent.Answer{}
	}
	if t.ownTools && r.Kind == agent.MCP && r.Server == agent.ServerName {
		return agent.Answer{Allow: true}
	}
	t.Alive()
	r.Title, r.Text = oneLine(cmp.Or(r.Title, r.Text, r.Tool)), transcript.Head(r.Text, MaxReply)
	answer := agent.Answer{Later: r.Kind == agent.Question || r.Kind == agent.Plan}
	if t.spec.Ask != nil {
		answer = t.spec.Ask(ctx, r)
	}
	if answer.Later && ctx.Err() == nil {
		question := cmp.Or(r.Text, r.Title)
		if len(r.Choices) > 0 {
			question += " (" + strings.Join(r.Choices, " / ") + ")"
		}
		t.giveUp(agent.Fail(loop.EndAsked, "the agent is waiting for an answer"), question)
	}
	if ctx.Err() != nil {
		return agent.Answer{}
	}
	t.Alive()
	return answer
}
