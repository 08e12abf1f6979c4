package chat

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rondo/rondo/internal/broadcast"
	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/store"
)

// conversation is one chat in memory.
//
// Only two locks are held while waiting for an agent: opMu, for a person's
// operation, and agent.turnMu, for a turn. A turn never takes opMu, so closing
// can wait for it. Every other lock belongs to one type, and guards its fields.
type conversation struct {
	*Chats
	id string
	// updated announces each line of the transcript, and each change to the view.
	updated broadcast.Signal

	scheduler  scheduler
	agent      agentSlot
	log        transcriptFile
	unfinished unfinished

	// opMu lets one operation at a time through, so the chat cannot open or close during another.
	opMu    sync.Mutex
	deleted bool

	mu     sync.Mutex
	chat   rules.Chat
	opened *openState // nil while the chat is closed
	cards  []*card
}

// openState is what a chat has only while it is open.
type openState struct {
	env  []string
	zone *time.Location
	// loan is the workspace of a chat that works in a loop's.
	loan *ops.Loan
	// outcome is set when the person ends a preparation.
	outcome   atomic.Pointer[loop.Result]
	terminals int
	closed    chan struct{}
	idle      *time.Timer
}

func (cs *Chats) newConversation(c rules.Chat) *conversation {
	cv := &conversation{Chats: cs, id: c.ID, chat: c}
	cv.log.path = filepath.Join(cv.machine.Home.Logs(c.ID), "chat.jsonl")
	cv.unfinished.dir = filepath.Join(cv.machine.Home.Logs(c.ID), "unfinished")
	cv.scheduler = scheduler{now: cv.now, answer: cv.answer, conditions: cv.conditions, say: cv.say, changed: cv.stateChanged}
	return cv
}

func (cv *conversation) stateChanged(before, after rules.State) {
	if err := cv.unfinished.record(before, after, cv.mask); err != nil {
		slog.Error("record what a chat has going", "chat", cv.id, "error", err)
	}
	cv.announce()
}

// mask hides the secrets of the chat's environment in a text.
func (cv *conversation) mask(s string) string {
	if _, v := cv.current(); v != nil {
		return secret.New(v.env).Mask(s)
	}
	return s
}

func (cv *conversation) announce() {
	cv.updated.Notify()
	cv.Changed.Notify()
}

// current returns the chat, and its openState if it is open.
func (cv *conversation) current() (rules.Chat, *openState) {
	cv.mu.Lock()
	defer cv.mu.Unlock()
	return cv.chat, cv.opened
}

func (cv *conversation) now() time.Time {
	now := time.Now().Round(0)
	if _, v := cv.current(); v != nil {
		return now.In(v.zone)
	}
	return now
}

// update changes what is saved of the chat, unless that would make it invalid.
func (cv *conversation) update(change func(*rules.Chat)) error {
	defer cv.announce()
	cv.mu.Lock()
	defer cv.mu.Unlock()
	c := cv.chat
	change(&c)
	err := c.Validate()
	if err == nil {
		err = cv.machine.Store.Write(func(tx *store.Tx) { tx.PutChat(c) })
	}
	if err == nil {
		cv.chat = c
	}
	return err
}

func (cv *conversation) live() bool {
	t := cv.scheduler.current()
	cv.mu.Lock()
	defer cv.mu.Unlock()
	return t.Turn != nil || t.Loop != nil || cv.opened != nil && cv.opened.terminals > 0
}

// idleTimeout is how long a chat with no terminal keeps its agent for the next message.
const idleTimeout = 30 * time.Minute

// open makes the chat ready for messages. opMu must be held.
func (cv *conversation) open(ctx context.Context, callerEnv []string) error {
	c, v := cv.current()
	switch {
	case cv.ctx.Err() != nil:
		return fault.Refused("the server is stopping; try again in a moment")
	case c.Archived:
		return fault.Refused("this chat is archived").Then(next.UnarchiveChat.To("Bring it back").On(c.ID))
	case v != nil:
		v.idle.Reset(idleTimeout)
		return nil
	}
	env, err := cv.ops.Environment(c.Path, callerEnv)
	if err != nil {
		return err
	}
	v = &openState{env: env, zone: time.Local, closed: make(chan struct{})}
	if zone, err := calendar.Zone(proc.Getenv(env, "TZ")); err == nil {
		v.zone = zone
	}
	v.loan, err = cv.borrowWorkspace(ctx, c, callerEnv)
	if err != nil {
		return err
	}
	v.idle = time.AfterFunc(idleTimeout, cv.closeIfIdle)
	cv.mu.Lock()
	cv.opened = v
	cv.mu.Unlock()
	cv.announce()
	return nil
}

func (cv *conversation) closeIfIdle() {
	cv.opMu.Lock()
	defer cv.opMu.Unlock()
	if c, v := cv.current(); v != nil && (cv.live() || time.Since(c.Updated) < idleTimeout) {
		v.idle.Reset(idleTimeout)
		return
	}
	cv.report(cv.close("the chat was idle"))
}

// close ends all that the chat has going. opMu must be held.
func (cv *conversation) close(why string) error {
	_, v := cv.current()
	if v == nil {
		return nil
	}
	cv.scheduler.stopAndWait(why)
	cv.agent.turnMu.Lock()
	cv.stopAgent()
	cv.agent.turnMu.Unlock()
	err := cv.returnWorkspace(v)

	v.idle.Stop()
	cv.mu.Lock()
	cv.opened = nil
	cv.mu.Unlock()
	close(v.closed)
	cv.announce()
	return err
}
