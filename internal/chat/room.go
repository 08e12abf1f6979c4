package chat

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/broadcast"
	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/transcript"
)

// room is one chat in memory. Its locks are taken in the order in which they stand.
type room struct {
	*Chats
	id      string
	stirred broadcast.Signal

	// door is held by a person's operation, and to open or close.
	door    sync.Mutex
	deleted bool
	// floor is held to start the agent, to take a turn, or to end the agent.
	floor sync.Mutex
	pacer pacer

	// vetting guards the agent whose turn can write git's settings, and the
	// checkout in which it can.
	vetting  sync.Mutex
	watched  *seat
	checkout *checkout

	mu    sync.Mutex
	chat  loop.Chat
	visit *visit // nil while the chat is closed
	seat  *seat  // nil while no agent runs
	// info is what the agent last said of itself.
	info  agent.Info
	cards []*card
	log   *transcript.Writer // nil between turns
}

// visit is one stretch of a chat's being open.
type visit struct {
	env  []string
	zone *time.Location
	// loan is the workspace of a chat that works in a loop's.
	loan *engine.Loan
	// outcome is set when the person ends a preparation.
	outcome   atomic.Pointer[loop.Result]
	terminals int
	over      chan struct{}
	idle      *time.Timer
}

func (cs *Chats) newRoom(c loop.Chat) *room {
	r := &room{Chats: cs, id: c.ID, chat: c}
	r.pacer = pacer{now: r.now, answer: r.answer, ground: r.ground, say: r.say, changed: r.ring}
	return r
}

func (r *room) ring() {
	r.stirred.Notify()
	r.Changed.Notify()
}

// present returns the chat, and its visit if it is open.
func (r *room) present() (loop.Chat, *visit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.chat, r.visit
}

func (r *room) now() time.Time {
	now := time.Now().Round(0)
	if _, v := r.present(); v != nil {
		return now.In(v.zone)
	}
	return now
}

// update changes what is saved of the chat, unless that would make it invalid.
func (r *room) update(change func(*loop.Chat)) error {
	defer r.ring()
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.chat
	change(&c)
	err := c.Validate()
	if err == nil {
		err = r.engine.Store.Write(func(tx *store.Tx) { tx.PutChat(c) })
	}
	if err == nil {
		r.chat = c
	}
	return err
}

func (r *room) live() bool {
	t := r.pacer.talk()
	r.mu.Lock()
	defer r.mu.Unlock()
	return t.Turn != nil || t.Loop != nil || r.visit != nil && r.visit.terminals > 0
}

// abandoned is how long a chat that no terminal holds keeps its agent for the next message.
const abandoned = 30 * time.Minute

// open makes the chat ready for messages. The door must be held.
func (r *room) open(ctx context.Context, lent []string) error {
	c, v := r.present()
	switch {
	case r.ctx.Err() != nil:
		return loop.Refused("the server is stopping; try again in a moment")
	case c.Archived:
		return loop.Refused("this chat is archived; bring it back with `rondo chat unarchive %s`", c.ID)
	case v != nil:
		v.idle.Reset(abandoned)
		return nil
	}
	env, err := r.engine.Environment(c.Path, lent)
	if err != nil {
		return err
	}
	v = &visit{env: env, zone: time.Local, over: make(chan struct{})}
	if zone, err := calendar.Zone(proc.Getenv(env, "TZ")); err == nil {
		v.zone = zone
	}
	if v.loan, err = r.borrow(ctx, c, lent); err != nil {
		return err
	}
	v.idle = time.AfterFunc(abandoned, r.closeIfAbandoned)
	r.mu.Lock()
	r.visit = v
	r.mu.Unlock()
	r.ring()
	return nil
}

func (r *room) closeIfAbandoned() {
	r.door.Lock()
	defer r.door.Unlock()
	if c, v := r.present(); v != nil && (r.live() || time.Since(c.Updated) < abandoned) {
		v.idle.Reset(abandoned)
		return
	}
	r.report(r.close("nobody was there"))
}

// close ends all that the chat has going. The door must be held.
func (r *room) close(why string) error {
	_, v := r.present()
	if v == nil {
		return nil
	}
	r.pacer.halt(why)
	r.floor.Lock()
	r.dismiss()
	r.floor.Unlock()
	err := r.giveBack(v)

	v.idle.Stop()
	r.mu.Lock()
	r.visit = nil
	r.mu.Unlock()
	close(v.over)
	r.ring()
	return err
}
