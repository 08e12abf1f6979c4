package chat

import (
	"context"
	"fmt"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/token"
)

// An agent with the permission edits works in the person's checkout, and no
// sandbox can open a folder while closing one file in it. So it can write git's
// settings, which Rondo's own git obeys outside the sandbox. What a turn adds
// there that names a program is taken out again.

// notePrograms comes before a turn: what is there then is the person's.
func (r *room) notePrograms(ctx context.Context, s *seat) (err error) {
	if s.chat.Kind != loop.ProjectChat || s.chat.Permission != loop.Edits {
		return nil
	}
	r.vetting.Lock()
	defer r.vetting.Unlock()
	r.programs, err = project.Programs(ctx, s.chat.Dir)
	if err == nil {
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
	policy, err := s.site.Policy()
	if err != nil {
		return err
	}
	removed, err := project.RestorePrograms(context.WithoutCancel(r.ctx), s.chat.Dir, r.programs, policy.CanWrite)
	for _, p := range removed {
		r.say(loop.Warn, fmt.Sprintf("The git setting %s = %q appeared during this turn, and is undone, since git would act on it outside the sandbox. If you want it, set it between turns.",
			loop.Clip(p.Key, 200), loop.Clip(p.Value, 500)))
	}
	if err != nil {
		return loop.Refused("the project's git settings could not be cleared of programs that this turn may have added; read them before you use git there: %v", err)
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
