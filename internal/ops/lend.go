package ops

import (
	"context"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/engine/steps"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

// Borrower is a chat that works in a loop's workspace.
type Borrower struct {
	rules.Chat
	// Env is as in Caller.
	Env []string
	// Sink gets the output of any setup steps.
	Sink transcript.Sink
	// Recall closes the chat, and returns once the loan has been returned.
	Recall func(why string)
}

// Loan is a loop's workspace, lent to a chat. The loop takes it back when it needs it.
type Loan struct {
	*step.Loan
	// Loop is as it was when the loan began.
	Loop loop.Loop
	// Task is the prompt of a preparation.
	Task     string
	Warnings []string

	ops    *Ops
	handle *engine.Handle
	to     Borrower
	// tree is what a follow-up found or last saved, and memory the version in its memory file.
	tree   string
	memory int
	// run is the run whose files a follow-up works on, and edited says that its edits have been added to that run.
	run    int
	edited bool
}

// Lend gives a chat the workspace that it works in.
func (o *Ops) Lend(ctx context.Context, to Borrower) (*Loan, error) {
	h := o.engine.Handle(to.LoopID)
	if h == nil {
		return nil, fault.Refused("this chat's loop has been removed, and its workspace with it")
	}
	n := &Loan{ops: o, handle: h, to: to}
	if !h.LendWorkspace(to.Recall) {
		return nil, fault.Refused("another chat has the workspace of %s; close that one first", h.Loop().Slug)
	}
	lend := n.lendForFollowUp
	if to.Kind == rules.PrepareChat {
		lend = n.lendForPreparing
	}
	if err := lend(ctx); err != nil {
		h.ReturnWorkspace()
		return nil, err
	}
	return n, nil
}

// describe spells the loan out as the turn that it stands for.
func (n *Loan) describe(role spec.Role, commit string) (s step.Step, err error) {
	l := n.Loop
	s = steps.New(l, l.ID+".chat-"+n.to.ID, commit)
	s.Turn = &step.Turn{Role: role, Ref: l.Refs() + "chat-" + n.to.ID}
	s.Env, err = n.ops.machine.Environment(l, n.to.Env)
	if err != nil {
		return s, err
	}
	// The chat can change its agent, so it gets the local settings of all.
	err = s.CarryOver(n.ops.ctx, "", n.ops.machine.Home.Dir)
	return s, err
}

func (n *Loan) lendForPreparing(ctx context.Context) error {
	o := n.ops
	if _, err := o.Prepare(ctx, Ref{Name: n.to.LoopID}, Caller{Env: n.to.Env}, true); err != nil {
		return err
	}
	n.Loop = n.handle.Loop()
	s, err := n.describe(spec.RolePrepare, n.Loop.Commit)
	if err != nil {
		return err
	}
	s.Turn.Subject = steps.PreparationSubject(n.Loop)
	n.Task, err = prompt.Prepare(n.Loop, true)
	if err != nil {
		return err
	}
	n.Loan, err = o.machine.Workspaces.Lend(ctx, s, false, n.to.Sink)
	return err
}

// Return saves what the chat left and frees the workspace, and says what the
// person should know of that. An outcome ends a preparation; without one it
// waits to be joined again.
func (n *Loan) Return(outcome *loop.Result) (remarks []string, err error) {
	defer n.handle.ReturnWorkspace()
	saved, err := n.Loan.Return(context.WithoutCancel(n.ops.ctx))
	if err != nil {
		return nil, err
	}
	remarks = append(remarks, saved.Dropped...)
	if n.to.Kind == rules.FollowUpChat {
		_, err = n.addToRun(saved)
		return remarks, err
	}
	event := loop.Prepared{Result: saved, Left: outcome == nil}
	if outcome != nil {
		event.Result.Reply = outcome.Reply
		event.Result.Usage = outcome.Usage
	}
	_, err = n.ops.engine.Apply(n.handle, Caller{}, event)
	if engine.Refused(err) && outcome == nil {
		err = nil
		if saved.Commit != n.Commit {
			remarks = append(remarks, "What was written here is kept as "+n.Turn.Ref+".")
		}
	}
	return remarks, err
}
