package chat

import (
	"context"
	"slices"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
)

// borrowWorkspace gets the workspace of a chat that works in a loop's.
func (cv *conversation) borrowWorkspace(ctx context.Context, c rules.Chat, callerEnv []string) (*ops.Loan, error) {
	if c.Kind == rules.ProjectChat {
		if checkFolders([]string{c.Dir}) != nil {
			return nil, fault.Refused("this chat's folder, %s, is gone; put it back, or start a new chat", c.Dir)
		}
		return nil, nil
	}
	return cv.ops.Lend(ctx, ops.Borrower{Chat: c, Env: callerEnv, Sink: cv.write, Recall: cv.closeBecause})
}

// returnWorkspace saves what the chat left in a loop's workspace.
func (cv *conversation) returnWorkspace(v *openState) error {
	if v.loan == nil {
		return nil
	}
	remarks, err := v.loan.Return(v.outcome.Load())
	for _, remark := range remarks {
		cv.tell("%s", remark)
	}
	return err
}

// sayWarnings says once, in the conversation, what the person must know of the workspace. opMu must be held.
func (cv *conversation) sayWarnings() {
	_, v := cv.current()
	if v == nil || v.loan == nil {
		return
	}
	for _, warning := range v.loan.Warnings {
		cv.say(loop.Warn, warning)
	}
	v.loan.Warnings = nil
}

// keepWork saves a follow-up's memory and edits after each turn, so that other commands see them and a crash loses neither.
func (cv *conversation) keepWork(v *openState) {
	if v.loan == nil {
		return
	}
	kept, err := v.loan.KeepMemory()
	cv.report(err)
	if kept {
		cv.tell("The loop's memory is updated.")
	}
	run, err := v.loan.KeepEdits()
	cv.report(err)
	if run > 0 {
		cv.tell("The edits are now part of run %d.", run)
	}
}

// closeBecause closes a chat that nobody asked to close, and says why.
func (cv *conversation) closeBecause(why string) {
	cv.opMu.Lock()
	defer cv.opMu.Unlock()
	if _, v := cv.current(); v != nil {
		cv.tell("The chat is closing: %s.", why)
		cv.report(cv.close(why))
	}
}

// prepare joins a draft's preparation, or begins one.
func (cs *Chats) prepare(ctx context.Context, o Opening) (Opened, error) {
	d, err := cs.ops.Show(ctx, ops.Ref{Dir: o.Dir, Name: o.Prepare})
	if err != nil {
		return Opened{}, err
	}
	earlier := cs.views(func(c rules.Chat) bool { return c.Kind == rules.PrepareChat && c.LoopID == d.ID && !c.Archived })
	if len(earlier) > 0 {
		return cs.openWith(ctx, Ref{earlier[0].ID}, o, nil)
	}
	c := rules.Chat{
		Kind: rules.PrepareChat, Title: "Preparing " + d.Name, Project: d.Project, Dir: cs.machine.Workspaces.PrepareFolder(d.ID), LoopID: d.ID,
		Profile: d.Spec.ProfileFor(spec.RolePrepare), Permission: d.Spec.Permission, Writable: d.Spec.Writable,
	}
	return cs.create(ctx, c, o, func(cv *conversation, _ *Opened) error {
		cv.tell("Preparing %s. You can leave and join again; /done ends the preparation.", d.Slug)
		return cv.scheduler.apply(rules.Typed{Text: "Let's work out what done means for this goal."})
	})
}

// done ends a preparation. The agent's last message is its summary.
func (cv *conversation) done(context.Context, string) error {
	c, v := cv.current()
	page, err := transcript.Last(cv.log.path, pageSize)
	if err != nil {
		return err
	}
	result := loop.Result{Usage: c.Usage}
	for _, e := range slices.Backward(transcript.Join(page.Entries)) {
		if e.Kind == transcript.Text {
			result.Reply = text.Clip(e.Text, spec.MaxText)
			break
		}
	}
	v.outcome.Store(&result)
	// This may be running as a turn, which closing waits for.
	defer func() { go cv.closeBecause("the preparation has ended") }()
	return cv.update(func(c *rules.Chat) { c.Archived = true })
}
