package engine

import (
	"context"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/prompt"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/transcript"
)

// Borrower is a chat that works in a loop's workspace.
type Borrower struct {
	loop.Chat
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

	engine *Engine
	entry  *entry
	to     Borrower
	// tree is what a follow-up found, and memory the version in its memory file.
	tree   string
	memory int
}

// Lend gives a chat the workspace that it works in.
func (e *Engine) Lend(ctx context.Context, to Borrower) (*Loan, error) {
	en := e.entry(to.LoopID)
	if en == nil {
		return nil, loop.Refused("this chat's loop has been removed, and its workspace with it")
	}
	n := &Loan{engine: e, entry: en, to: to}
	if !en.loan.CompareAndSwap(nil, n) {
		return nil, loop.Refused("another chat has the workspace of %s; close that one first", en.loop().Slug)
	}
	lend := n.lendForFollowUp
	if to.Kind == loop.PrepareChat {
		lend = n.lendForPreparing
	}
	if err := lend(ctx); err != nil {
		en.loan.Store(nil)
		return nil, err
	}
	return n, nil
}

// describe spells the loan out as the turn that it stands for.
func (n *Loan) describe(role loop.Role, commit string) (s step.Step, err error) {
	l := n.Loop
	s = stepOn(l, l.ID+".chat-"+n.to.ID, commit)
	s.Turn = &step.Turn{Role: role, Ref: l.Refs() + "chat-" + n.to.ID}
	s.Env, err = n.engine.environment(l, n.to.Env)
	return s, err
}

func (n *Loan) lendForPreparing(ctx context.Context) error {
	e := n.engine
	if _, err := e.Prepare(ctx, Ref{Name: n.to.LoopID}, Caller{Env: n.to.Env}, true); err != nil {
		return err
	}
	n.Loop = n.entry.loop()
	s, err := n.describe(loop.RolePrepare, n.Loop.Commit)
	if err != nil {
		return err
	}
	s.Turn.Subject = preparationSubject(n.Loop)
	if n.Task, err = prompt.Prepare(n.Loop, true); err != nil {
		return err
	}
	n.Loan, err = e.Workspaces.Lend(ctx, s, false, n.to.Sink)
	return err
}

// Return saves what the chat left and frees the workspace, and says what the
// person should know of that. An outcome ends a preparation; without one it
// waits to be joined again.
func (n *Loan) Return(outcome *loop.Result) (remarks []string, err error) {
	defer n.entry.loan.Store(nil)
	saved, err := n.Loan.Return(context.WithoutCancel(n.engine.ctx))
	if err != nil {
		return nil, err
	}
	for _, dropped := range saved.Dropped {
		remarks = append(remarks, "Not saved: "+dropped)
	}
	if n.to.Kind == loop.FollowUpChat {
		if saved.Tree != n.tree && n.engine.entry(n.Loop.ID) != nil {
			remarks = append(remarks, "The edits made here are kept as "+n.Turn.Ref+".")
		}
		return remarks, nil
	}
	event := loop.Prepared{Result: saved, Left: outcome == nil}
	if outcome != nil {
		event.Result.Reply, event.Result.Usage = outcome.Reply, outcome.Usage
	}
	_, err = n.engine.apply(n.entry, Caller{}, event)
	if refused(err) && outcome == nil {
		if err = nil; saved.Commit != n.Commit {
			remarks = append(remarks, "What was written here is kept as "+n.Turn.Ref+".")
		}
	}
	return remarks, err
}

// recall closes the chat that has the loop's workspace, if one has.
func (en *entry) recall(why string) {
	if n := en.loan.Load(); n != nil {
		n.to.Recall(why)
	}
}
