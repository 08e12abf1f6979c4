package chat

import (
	"context"
	"slices"

	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

// borrow gets the workspace of a chat that works in a loop's.
func (r *room) borrow(ctx context.Context, c loop.Chat, lent []string) (*engine.Loan, error) {
	if c.Kind == loop.ProjectChat {
		if folders([]string{c.Dir}) != nil {
			return nil, loop.Refused("this chat's folder, %s, is gone; put it back, or start a new chat", c.Dir)
		}
		return nil, nil
	}
	return r.engine.Lend(ctx, engine.Borrower{Chat: c, Env: lent, Sink: r.write, Recall: r.recalled})
}

// giveBack saves what the chat left in a loop's workspace.
func (r *room) giveBack(v *visit) error {
	if v.loan == nil {
		return nil
	}
	remarks, err := v.loan.Return(v.outcome.Load())
	for _, remark := range remarks {
		r.tell("%s", remark)
	}
	return err
}

// keepMemory follows each turn, so that a crash cannot cost what the person asked to have remembered.
func (r *room) keepMemory(v *visit) {
	if v.loan == nil {
		return
	}
	kept, err := v.loan.KeepMemory()
	if r.report(err); kept {
		r.tell("The loop's memory is updated.")
	}
}

// recalled closes a chat that nobody asked to close, and says why.
func (r *room) recalled(why string) {
	r.door.Lock()
	defer r.door.Unlock()
	if _, v := r.present(); v != nil {
		r.tell("The chat is closing: %s.", why)
		r.report(r.close(why))
	}
}

// prepare joins a draft's preparation, or begins one.
func (cs *Chats) prepare(ctx context.Context, o Opening) (Opened, error) {
	d, err := cs.engine.Show(ctx, engine.Ref{Dir: o.Dir, Name: o.Prepare})
	if err != nil {
		return Opened{}, err
	}
	if earlier := cs.views(func(c loop.Chat) bool { return c.Kind == loop.PrepareChat && c.LoopID == d.ID && !c.Archived }); len(earlier) > 0 {
		return cs.enter(ctx, Ref{earlier[0].ID}, o, nil)
	}
	c := loop.Chat{
		Kind: loop.PrepareChat, Title: "Preparing " + d.Name, Project: d.Project, Dir: cs.engine.Workspaces.PrepareFolder(d.ID), LoopID: d.ID,
		Profile: d.Spec.ProfileFor(loop.RolePrepare), Permission: d.Spec.Permission, Writable: d.Spec.Writable,
	}
	return cs.found(ctx, c, o, func(r *room, _ *Opened) error {
		r.tell("Preparing %s. You can leave and join again; /done ends the preparation.", d.Slug)
		return r.pacer.apply(loop.Typed{Text: "Let's work out what done means for this goal."})
	})
}

// done ends a preparation. The agent's last message is its summary.
func (r *room) done(context.Context, string) error {
	c, v := r.present()
	page, err := transcript.Last(r.logPath(), pageSize)
	if err != nil {
		return err
	}
	result := loop.Result{Usage: c.Usage}
	for _, e := range slices.Backward(transcript.Join(page.Entries)) {
		if e.Kind == transcript.Text {
			result.Reply = loop.Clip(e.Text, loop.MaxText)
			break
		}
	}
	v.outcome.Store(&result)
	// This may be running as a turn, which closing waits for.
	defer func() { go r.recalled("the preparation has ended") }()
	return r.update(func(c *loop.Chat) { c.Archived = true })
}
