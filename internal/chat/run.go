package chat

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// followUp opens the follow-up on a run, which it makes if there is none.
func (cs *Chats) followUp(ctx context.Context, o Opening) (Opened, error) {
	run, err := cs.ops.PastRun(ctx, ops.Ref{Dir: o.Dir, Name: o.Run})
	if err != nil {
		return Opened{}, err
	}
	var earlier string
	for _, v := range cs.views(func(c rules.Chat) bool { return c.Kind == rules.FollowUpChat && c.LoopID == run.Loop.ID && !c.Archived }) {
		if v.Run == run.Number {
			earlier = cmp.Or(earlier, v.ID)
		} else if cv, err := cs.find(Ref{v.ID}); err == nil && !cv.live() {
			cv.closeBecause("a follow-up on another run needs the workspace")
		}
	}
	if earlier != "" {
		return cs.openWith(ctx, Ref{earlier}, o, nil)
	}
	c := chatOnRun(run, rules.FollowUpChat, "Follow-up on")
	c.Dir = cs.machine.Workspaces.Folder(run.Loop.ID)
	return cs.create(ctx, c, o, func(cv *conversation, opened *Opened) error { return cv.copyRun(run, opened) })
}

func chatOnRun(run ops.PastRun, kind rules.ChatKind, verb string) rules.Chat {
	l := run.Loop
	return rules.Chat{
		Kind: kind, Title: fmt.Sprintf("%s %s, run %d", verb, l.Spec.Name, run.Number), Project: l.Project, LoopID: l.ID, Run: run.Number,
		Profile: cmp.Or(run.Profile, l.Spec.Profile), Permission: spec.Ask, Path: l.Path,
	}
}

// copyRun copies a run's conversation into the chat. The agent is told it from
// there, so the run's own session is never written to, and any agent will do.
func (cv *conversation) copyRun(run ops.PastRun, opened *Opened) error {
	entries, err := cv.ops.Conversation(run, recapWindow)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Kind == transcript.Prompt {
			e.ID = FromRun
		}
		cv.write(e)
	}
	opened.Cursor, err = cv.end()
	cv.tell("%s", strings.TrimSpace(fmt.Sprintf("Run %d of %s: %s.\n%s",
		run.Number, run.Loop.Slug, run.Standing(), cmp.Or(run.Error, run.Summary))))
	return err
}

// Continuation asks for a normal chat, in a new worktree, that goes on from a run.
type Continuation struct {
	// Ref is NAME, or NAME:N.
	ops.Ref
	// New makes a further chat although one exists, and FromSource starts from the
	// source branch if the run's files are gone.
	New        bool `json:"new,omitempty"`
	FromSource bool `json:"from_source,omitempty"`
	Settings
	Env []string `json:"env,omitempty"`
}

// Continued is the new chat, or else what the person must decide first.
type Continued struct {
	*Opened
	// Existing is the chat that continues this run already: open that, or ask again with New.
	Existing *View `json:"existing,omitempty"`
	// Gone, if set, is the question to answer with FromSource.
	Gone string `json:"gone,omitempty"`
}

// Continue turns a finished run into a chat.
func (cs *Chats) Continue(ctx context.Context, c Continuation) (Continued, error) {
	run, err := cs.ops.PastRun(ctx, c.Ref)
	if err != nil {
		return Continued{}, err
	}
	for _, v := range cs.views(func(c rules.Chat) bool { return c.Branch != "" && c.LoopID == run.Loop.ID && c.Run == run.Number }) {
		if !c.New && !v.Archived && checkFolders([]string{v.Dir}) == nil {
			return Continued{Existing: &v}, nil
		}
	}
	gone, err := cs.ops.FilesGone(ctx, run)
	if err != nil {
		return Continued{}, err
	}
	if gone && !c.FromSource {
		return Continued{Gone: fmt.Sprintf("The files of run %d are gone. Start from %s instead?",
			run.Number, cmp.Or(run.From, run.Loop.Spec.From))}, nil
	}
	chat := chatOnRun(run, rules.ProjectChat, "Continuing")
	c.applyTo(&chat)
	_, err = cs.ops.Agent(chat.Agent)
	if err := cmp.Or(err, chat.Validate()); err != nil {
		return Continued{}, err
	}
	tree, err := cs.ops.HandOver(ctx, run, gone, c.Env)
	if err != nil {
		return Continued{}, err
	}
	chat.Dir, chat.Branch = tree.Dir, tree.Branch
	opened, err := cs.create(ctx, chat, Opening{Env: c.Env}, func(cv *conversation, opened *Opened) error {
		defer cv.tell("Continuing on the branch %s, in %s.", tree.Branch, tree.Dir)
		return cv.copyRun(run, opened)
	})
	if err != nil {
		return Continued{}, fmt.Errorf("the run's files are in %s, but the chat could not start: %s", tree.Dir, err.Error())
	}
	return Continued{Opened: &opened}, nil
}
