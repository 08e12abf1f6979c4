// Package chat holds conversations with agents: it keeps them, runs their turns
// and loops, and puts the agents' requests to the person. What a typed line
// means is decided here, so that every face behaves alike. It draws nothing.
package chat

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/broadcast"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/token"
	"github.com/rondo/rondo/internal/workspace"
)

// Chats is every chat of one user.
type Chats struct {
	// ctx ends when the server stops.
	ctx    context.Context
	engine *engine.Engine
	host   runner.Host

	mu    sync.RWMutex
	rooms map[string]*room
	// checkouts holds a *checkout for each folder in which a turn was watched.
	checkouts sync.Map
	// Changed fires when a chat is made, removed, renamed, opened or closed, and
	// when a turn begins or ends.
	Changed broadcast.Signal
}

// New loads the chats. All are closed, and none has a loop.
func New(ctx context.Context, e *engine.Engine, host runner.Host) (*Chats, error) {
	cs := &Chats{ctx: ctx, engine: e, host: host, rooms: map[string]*room{}}
	saved, err := e.Store.Chats(ctx)
	for _, c := range saved {
		cs.rooms[c.ID] = cs.newRoom(c)
	}
	return cs, err
}

// Close ends every turn and agent. Call it once the context has ended.
func (cs *Chats) Close() {
	var closing sync.WaitGroup
	for _, r := range cs.all() {
		closing.Go(func() { r.recalled("the server is stopping") })
	}
	closing.Wait()
}

// Live reports whether stopping the server would interrupt a chat.
func (cs *Chats) Live() bool { return slices.ContainsFunc(cs.all(), (*room).live) }

func (cs *Chats) all() []*room {
	cs.mu.RLock()
	defer cs.mu.RUnlock()
	return slices.Collect(maps.Values(cs.rooms))
}

// Ref names a chat.
type Ref struct {
	// ID is the chat's id, or enough of its start to tell it from the others.
	ID string `json:"id"`
}

func (cs *Chats) find(ref Ref) (*room, error) {
	cs.mu.RLock()
	defer cs.mu.RUnlock()
	if r := cs.rooms[ref.ID]; r != nil {
		return r, nil
	}
	var ids []string
	for id := range cs.rooms {
		if ref.ID != "" && strings.HasPrefix(id, strings.ToLower(ref.ID)) {
			ids = append(ids, id)
		}
	}
	switch slices.Sort(ids); len(ids) {
	case 0:
		return nil, loop.NotFound("there is no chat %q; `rondo chat list` lists them", ref.ID)
	case 1:
		return cs.rooms[ids[0]], nil
	}
	return nil, loop.Invalid("id", "several chats start with %q", ref.ID).Among(ids...)
}

// Filter picks chats. Its zero value picks all that are not archived.
type Filter struct {
	// Dir is a folder of the one project to list.
	Dir string `json:"dir,omitempty"`
	// Archived picks the archived chats instead.
	Archived bool `json:"archived,omitempty"`
}

// List returns chats without their commands and models, the latest used first.
func (cs *Chats) List(ctx context.Context, f Filter) ([]View, error) {
	var p project.Project
	if f.Dir != "" {
		var err error
		if p, err = project.Find(ctx, f.Dir); err != nil {
			return nil, err
		}
	}
	return cs.views(func(c loop.Chat) bool { return c.Archived == f.Archived && (f.Dir == "" || c.Project == p.Root) }), nil
}

func (cs *Chats) views(pick func(loop.Chat) bool) []View {
	views := []View{}
	for _, r := range cs.all() {
		if v := r.summary(); pick(v.Chat) {
			views = append(views, v)
		}
	}
	slices.SortFunc(views, func(a, b View) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID)) })
	return views
}

// act runs a person's operation on a chat, which meanwhile cannot open or close.
func (cs *Chats) act(ref Ref, do func(*room) error) (View, error) {
	r, err := cs.find(ref)
	if err != nil {
		return View{}, err
	}
	r.door.Lock()
	defer r.door.Unlock()
	if r.deleted {
		return View{}, loop.NotFound("the chat has been deleted")
	}
	err = do(r)
	return r.view(), err
}

// Stirred returns the signal that fires with each line of a chat's transcript, or
// nil if there is no such chat.
func (cs *Chats) Stirred(id string) *broadcast.Signal {
	if r, err := cs.find(Ref{ID: id}); err == nil {
		return &r.stirred
	}
	return nil
}

// Quit closes a chat: its turn, its loop and its agent end. It can be opened again.
func (cs *Chats) Quit(ref Ref) (View, error) {
	return cs.act(ref, func(r *room) error { return r.close("the chat was closed") })
}

// Stop ends the turn in hand, the queued messages and the loop.
func (cs *Chats) Stop(ref Ref) (View, error) {
	return cs.act(ref, func(r *room) error { return r.pacer.apply(loop.Stop{}) })
}

// Archive closes a chat and puts it away, or brings it back.
func (cs *Chats) Archive(ref Ref, archived bool) (View, error) {
	return cs.act(ref, func(r *room) (err error) {
		if archived {
			err = r.close("the chat was archived")
		}
		return cmp.Or(r.update(func(c *loop.Chat) { c.Archived = archived }), err)
	})
}

// Delete closes a chat and removes it with its transcript. A worktree that was
// made for it is the person's, and stays.
func (cs *Chats) Delete(ref Ref) (View, error) { return cs.act(ref, (*room).remove) }

func (r *room) remove() error {
	if err := r.close("the chat was deleted"); err != nil {
		return err
	}
	if err := r.engine.Store.Write(func(tx *store.Tx) { tx.DeleteChat(r.id) }); err != nil {
		return err
	}
	r.deleted = true
	r.Chats.mu.Lock()
	delete(r.rooms, r.id)
	r.Chats.mu.Unlock()
	r.ring()
	return workspace.Remove(r.engine.Home.Logs(r.id))
}

// Attach stands for a terminal. It returns when the chat closes or ctx ends, and
// the chat closes when its last terminal is gone, however that came about. A
// web page does not attach, so reloading it ends nothing.
func (cs *Chats) Attach(ctx context.Context, ref Ref) error {
	r, err := cs.find(ref)
	if err != nil {
		return err
	}
	r.mu.Lock()
	visit := r.visit
	if visit == nil {
		r.mu.Unlock()
		return nil
	}
	visit.terminals++
	r.mu.Unlock()
	select {
	case <-visit.over:
		return nil
	case <-ctx.Done():
	}

	r.door.Lock()
	defer r.door.Unlock()
	r.mu.Lock()
	visit.terminals--
	last := visit.terminals == 0 && r.visit == visit
	r.mu.Unlock()
	if last {
		return r.close("the chat was closed")
	}
	return nil
}

// Holder returns the chat of a token, as it was when its agent started. A token
// is good only for as long as that agent runs.
func (cs *Chats) Holder(claim token.Claim) (loop.Chat, bool) {
	r, err := cs.find(Ref{claim.Chat})
	if err != nil {
		return loop.Chat{}, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.seat == nil || r.seat.claim != claim {
		return loop.Chat{}, false
	}
	return r.seat.chat, true
}

// Wakeup takes an agent's decision on its chat's loop.
func (cs *Chats) Wakeup(ref Ref, w loop.Wakeup) error {
	r, err := cs.find(ref)
	if err != nil {
		return err
	}
	return r.pacer.apply(w)
}
