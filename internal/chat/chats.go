// Package chat holds conversations with agents: it keeps them, runs their turns
// and loops, and puts the agents' requests to the person. What a typed line
// means is decided here, so that every face behaves alike. It draws nothing.
package chat

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rondo/rondo/internal/broadcast"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/engine/machine"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/next"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/token"
	"github.com/rondo/rondo/internal/workspace"
)

// Chats is every chat of one user.
type Chats struct {
	// ctx ends when the server stops.
	ctx     context.Context
	ops     *ops.Ops
	machine *machine.Machine
	host    runner.Host

	indexMu       sync.RWMutex
	conversations map[string]*conversation
	// checkouts holds a *checkout for each folder in which a turn has run.
	checkouts sync.Map
	// Changed fires when a chat is made, removed, renamed, opened or closed, and
	// when a turn begins or ends.
	Changed broadcast.Signal
}

// New loads the chats. All are closed, and none has a loop.
func New(ctx context.Context, o *ops.Ops, m *machine.Machine, host runner.Host) (*Chats, error) {
	cs := &Chats{ctx: ctx, ops: o, machine: m, host: host, conversations: map[string]*conversation{}}
	saved, err := m.Store.Chats(ctx)
	for _, c := range saved {
		cv := cs.newConversation(c)
		cs.conversations[c.ID] = cv
		cv.report(cv.reportCrash())
	}
	return cs, err
}

// Close ends every turn and agent. Call it once the context has ended.
func (cs *Chats) Close() {
	var closing sync.WaitGroup
	for _, cv := range cs.all() {
		closing.Go(func() { cv.closeBecause("the server is stopping") })
	}
	closing.Wait()
}

// Live reports whether stopping the server would interrupt a chat.
func (cs *Chats) Live() bool { return slices.ContainsFunc(cs.all(), (*conversation).live) }

func (cs *Chats) all() []*conversation {
	cs.indexMu.RLock()
	defer cs.indexMu.RUnlock()
	return slices.Collect(maps.Values(cs.conversations))
}

// Ref names a chat.
type Ref struct {
	// ID is the chat's id, or enough of its start to tell it from the others.
	ID string `json:"id"`
}

func (cs *Chats) find(ref Ref) (*conversation, error) {
	cs.indexMu.RLock()
	defer cs.indexMu.RUnlock()
	if cv := cs.conversations[ref.ID]; cv != nil {
		return cv, nil
	}
	var ids []string
	for id := range cs.conversations {
		if ref.ID != "" && strings.HasPrefix(id, strings.ToLower(ref.ID)) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	switch len(ids) {
	case 0:
		return nil, fault.NotFound("there is no chat %q", ref.ID).Then(next.ListChats.To("List them"))
	case 1:
		return cs.conversations[ids[0]], nil
	}
	return nil, fault.Invalid("id", "several chats start with %q", ref.ID).Among(ids...)
}

// Filter picks chats. Its zero value picks all that are not archived.
type Filter struct {
	// Dir is a folder of the one project to list.
	Dir string `json:"dir,omitempty"`
	// Archived picks the archived chats instead.
	Archived bool `json:"archived,omitempty"`
	// LoopID and Run pick the follow-ups on one run.
	LoopID string `json:"loop_id,omitempty"`
	Run    int    `json:"run,omitempty"`
}

// List returns chats without their commands and models, the latest used first.
func (cs *Chats) List(ctx context.Context, f Filter) ([]View, error) {
	var p project.Project
	if f.Dir != "" {
		var err error
		p, err = project.Find(ctx, f.Dir)
		if err != nil {
			return nil, err
		}
	}
	return cs.views(func(c rules.Chat) bool {
		followsRun := c.Kind == rules.FollowUpChat && c.LoopID == f.LoopID && c.Run == f.Run
		return c.Archived == f.Archived && (f.Dir == "" || c.Project == p.Root) && (f.LoopID == "" || followsRun)
	}), nil
}

func (cs *Chats) views(pick func(rules.Chat) bool) []View {
	views := []View{}
	for _, cv := range cs.all() {
		if v := cv.summary(); pick(v.Chat) {
			views = append(views, v)
		}
	}
	slices.SortFunc(views, func(a, b View) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID)) })
	return views
}

// operate runs a person's operation on a chat, which meanwhile cannot open or close.
func (cs *Chats) operate(ref Ref, do func(*conversation) error) (View, error) {
	cv, err := cs.find(ref)
	if err != nil {
		return View{}, err
	}
	cv.opMu.Lock()
	defer cv.opMu.Unlock()
	if cv.deleted {
		return View{}, fault.NotFound("the chat has been deleted")
	}
	err = do(cv)
	return cv.view(), err
}

// Activity returns the signal that fires with each line of a chat's transcript, or
// nil if there is no such chat.
func (cs *Chats) Activity(id string) *broadcast.Signal {
	if cv, err := cs.find(Ref{ID: id}); err == nil {
		return &cv.updated
	}
	return nil
}

// Quit closes a chat: its turn, its loop and its agent end. It can be opened again.
func (cs *Chats) Quit(ref Ref) (View, error) {
	return cs.operate(ref, func(cv *conversation) error { return cv.close("the chat was closed") })
}

// Stop ends the running turn, the queued messages and the loop.
func (cs *Chats) Stop(ref Ref) (View, error) {
	return cs.operate(ref, func(cv *conversation) error { return cv.scheduler.apply(rules.Stop{}) })
}

// Archive closes a chat and puts it away, or brings it back.
func (cs *Chats) Archive(ref Ref, archived bool) (View, error) {
	return cs.operate(ref, func(cv *conversation) (err error) {
		if archived {
			err = cv.close("the chat was archived")
		}
		return cmp.Or(cv.update(func(c *rules.Chat) { c.Archived = archived }), err)
	})
}

// Delete closes a chat and removes it with its transcript. A worktree that was
// made for it is the person's, and stays.
func (cs *Chats) Delete(ref Ref) (View, error) { return cs.operate(ref, (*conversation).remove) }

func (cv *conversation) remove() error {
	if err := cv.close("the chat was deleted"); err != nil {
		return err
	}
	if err := cv.machine.Store.Write(func(tx *store.Tx) { tx.DeleteChat(cv.id) }); err != nil {
		return err
	}
	cv.deleted = true
	cv.indexMu.Lock()
	delete(cv.conversations, cv.id)
	cv.indexMu.Unlock()
	cv.announce()
	return workspace.Remove(cv.machine.Home.Logs(cv.id))
}

// Relocate moves the chats of a project to its new folder.
func (cs *Chats) Relocate(from, to string) (err error) {
	for _, v := range cs.views(func(c rules.Chat) bool { return c.Project == from && from != to }) {
		_, failed := cs.operate(Ref{v.ID}, func(cv *conversation) error {
			return cmp.Or(cv.close("the project has moved"), cv.update(func(c *rules.Chat) {
				c.Project = to
				if inside, err := filepath.Rel(from, c.Dir); err == nil && filepath.IsLocal(inside) {
					c.Dir, c.Session = filepath.Join(to, inside), "" // Agents look for a session by its folder.
				}
			}))
		})
		err = errors.Join(err, failed)
	}
	return err
}

// Attach registers a terminal. It returns when the chat closes or ctx ends, and
// the chat closes when its last terminal is gone, however that came about. A
// web page does not attach, so reloading it ends nothing.
func (cs *Chats) Attach(ctx context.Context, ref Ref) error {
	cv, err := cs.find(ref)
	if err != nil {
		return err
	}
	cv.mu.Lock()
	opened := cv.opened
	if opened == nil {
		cv.mu.Unlock()
		return nil
	}
	opened.terminals++
	cv.mu.Unlock()
	select {
	case <-opened.closed:
		return nil
	case <-ctx.Done():
	}

	cv.opMu.Lock()
	defer cv.opMu.Unlock()
	cv.mu.Lock()
	opened.terminals--
	last := opened.terminals == 0 && cv.opened == opened
	cv.mu.Unlock()
	if last {
		return cv.close("the chat was closed")
	}
	return nil
}

// Holder returns the chat of a token, as it was when its agent started. A token
// is good only for as long as that agent runs.
func (cs *Chats) Holder(claim token.Claim) (rules.Chat, bool) {
	cv, err := cs.find(Ref{claim.Chat})
	if err != nil {
		return rules.Chat{}, false
	}
	s := cv.agent.session.Load()
	if s == nil || s.claim != claim {
		return rules.Chat{}, false
	}
	return s.chat, true
}

// Wakeup takes an agent's decision on its chat's loop.
func (cs *Chats) Wakeup(ref Ref, w rules.Wakeup) error {
	cv, err := cs.find(ref)
	if err != nil {
		return err
	}
	return cv.scheduler.apply(w)
}
