package chat

import (
	"context"
	"fmt"
	"sync"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/token"
)

// An agent with the permission edits works in the person's checkout, and no
// sandbox can open a folder while closing one file in it. So it can write git's
// settings and hooks, which Rondo's git and the person's obey outside the sandbox,
// and the local settings of agents, which no diff shows.
// What a turn adds there that is or names a program is taken out again.

// checkout is shared by the turns that run in one folder. Programs are noted when
// the first begins, since what a later turn finds may be the work of an earlier one.
type checkout struct {
	mu sync.Mutex
	// turns holds the agent of each chat whose turn is running.
	turns    map[string]*agentSession
	programs project.Programs
}

func (c *checkout) beginTurn(ctx context.Context, s *agentSession) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.turns) == 0 {
		_, agentSettings := registry.Agent{}.LocalFiles()
		programs, err := project.NotePrograms(ctx, s.chat.Dir, agentSettings...)
		if err != nil {
			return err
		}
		c.programs, c.turns = programs, map[string]*agentSession{}
	}
	c.turns[s.chat.ID] = s
	return nil
}

// restore does nothing for a chat that has no turn running here.
func (c *checkout) restore(ctx context.Context, chatID string, turnEnded bool) (project.Undone, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.turns[chatID]
	if s == nil {
		return project.Undone{}, nil
	}
	if turnEnded {
		delete(c.turns, chatID)
	}
	policy, err := s.site.Policy()
	if err != nil {
		return project.Undone{}, err
	}
	return c.programs.Restore(context.WithoutCancel(ctx), policy.CanWrite)
}

func (cv *conversation) checkout() *checkout {
	c, _ := cv.current()
	shared, _ := cv.checkouts.LoadOrStore(c.Dir, &checkout{})
	return shared.(*checkout)
}

// notePrograms comes before a turn.
func (cv *conversation) notePrograms(ctx context.Context, s *agentSession) error {
	if s.chat.Kind != rules.ProjectChat || s.chat.Permission != spec.Edits {
		return nil
	}
	return cv.checkout().beginTurn(ctx, s)
}

// undoPrograms takes out the programs that the running turn has added.
func (cv *conversation) undoPrograms(turnEnded bool) error {
	undone, err := cv.checkout().restore(cv.ctx, cv.id, turnEnded)
	for _, h := range undone.Hooks {
		cv.say(loop.Warn, fmt.Sprintf("%s was written during this turn, and is undone, "+
			"since git or an agent would act on it outside the sandbox. If you want it, move it back from %s between turns.",
			text.Clip(h.From, 500), text.Clip(h.To, 500)))
	}
	for _, p := range undone.Settings {
		cv.say(loop.Warn, fmt.Sprintf("The git setting %s = %q appeared during this turn, and is undone, "+
			"since git would act on it outside the sandbox. If you want it, set it between turns.",
			text.Clip(p.Key, 200), text.Clip(p.Value, 500)))
	}
	if err != nil {
		return fault.Refused("the project's git settings and hooks could not be cleared of programs that this turn may have added; "+
			"read them before you use git there: %v", err)
	}
	return nil
}

// Vet makes the project safe for Rondo's git, before that acts for a chat's agent.
func (cs *Chats) Vet(claim token.Claim) error {
	cv, err := cs.find(Ref{claim.Chat})
	if err != nil {
		return err
	}
	return cv.undoPrograms(false)
}
