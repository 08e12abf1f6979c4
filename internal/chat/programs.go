package chat

import (
	"context"
	"fmt"
	"sync"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/token"
)

// An agent with the permission edits works in the person's checkout, and no
// sandbox can open a folder while closing one file in it. So it can write git's
// settings and hooks, which Rondo's git and the person's obey outside the sandbox.
// What a turn adds there that is or names a program is taken out again.

// checkout is shared by the turns in one folder. What is there while none is in
// hand is the person's; what a later turn finds may be the work of an earlier one.
type checkout struct {
	mu       sync.Mutex
	turns    int
	programs project.Programs
}

func (c *checkout) enter(ctx context.Context, dir string) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turns == 0 {
		if c.programs, err = project.NotePrograms(ctx, dir); err != nil {
			return err
		}
	}
	c.turns++
	return nil
}

func (c *checkout) restore(ctx context.Context, s *seat, leave bool) (project.Undone, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if leave {
		c.turns--
	}
	policy, err := s.site.Policy()
	if err != nil {
		return project.Undone{}, err
	}
	return c.programs.Restore(context.WithoutCancel(ctx), policy.CanWrite)
}

// notePrograms comes before a turn.
func (r *room) notePrograms(ctx context.Context, s *seat) (err error) {
	if s.chat.Kind != loop.ProjectChat || s.chat.Permission != loop.Edits {
		return nil
	}
	r.vetting.Lock()
	defer r.vetting.Unlock()
	shared, _ := r.checkouts.LoadOrStore(s.chat.Dir, &checkout{})
	r.checkout = shared.(*checkout)
	if err = r.checkout.enter(ctx, s.chat.Dir); err == nil {
		r.watched = s
	}
	return err
}

// vetPrograms undoes what the turn in hand has added, if it is watched.
func (r *room) vetPrograms(last bool) error {
	r.vetting.Lock()
	defer r.vetting.Unlock()
	s := r.watched
	if s == nil {
		return nil
	}
	if last {
		r.watched = nil
	}
	undone, err := r.checkout.restore(r.ctx, s, last)
	for _, h := range undone.Hooks {
		r.say(loop.Warn, fmt.Sprintf("The git hook %s was written during this turn, and is undone, since git would run it outside the sandbox. If you want it, move it back from %s between turns.",
			loop.Clip(h.From, 500), loop.Clip(h.To, 500)))
	}
	for _, p := range undone.Settings {
		r.say(loop.Warn, fmt.Sprintf("The git setting %s = %q appeared during this turn, and is undone, since git would act on it outside the sandbox. If you want it, set it between turns.",
			loop.Clip(p.Key, 200), loop.Clip(p.Value, 500)))
	}
	if err != nil {
		return loop.Refused("the project's git settings and hooks could not be cleared of programs that this turn may have added; read them before you use git there: %v", err)
	}
	return nil
}

// Vet makes the project safe for Rondo's git, before that acts for a chat's agent.
func (cs *Chats) Vet(claim token.Claim) error {
	r, err := cs.find(Ref{claim.Chat})
	if err != nil {
		return err
	}
	return r.vetPrograms(false)
}
