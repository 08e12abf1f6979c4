package chat

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/token"
)

// startTime is as long as a person will watch an agent start.
const startTime = 2 * time.Minute

// seat is a chat's running agent.
type seat struct {
	// chat is as it was when the agent started.
	chat loop.Chat
	// agent is what the chat's name for it stands for.
	agent   string
	claim   token.Claim
	site    *runner.Site
	session *runner.Session
	// briefed says that its session holds the conversation so far.
	briefed bool
}

// fits reports whether the agent was started with the settings that the chat has now.
func (s *seat) fits(c loop.Chat) bool {
	was := s.chat
	return !s.session.Ended() && was.Profile == c.Profile && was.Permission == c.Permission && was.Plan == c.Plan && slices.Equal(was.Writable, c.Writable)
}

// sit returns an agent with the given settings, which it starts if need be. The
// floor must be held.
func (r *room) sit(ctx context.Context, c loop.Chat) (*seat, error) {
	if r.seat != nil && r.seat.fits(c) {
		return r.seat, nil
	}
	r.dismiss()
	_, v := r.present()
	settings, err := r.engine.Config.Current()
	if err != nil {
		return nil, err
	}
	s := &seat{chat: c, claim: token.Claim{Role: c.Role(), Chat: c.ID, Step: rand.Text()}}
	place := runner.Place{ID: c.ID, Project: c.Project, Dir: c.Dir, Permission: c.Permission, Env: v.env, Writable: c.Writable}
	options := runner.Options{
		Profile: c.Profile, Role: c.Role(), StartTime: startTime, Plan: c.Plan, Resume: c.Session,
		// It quotes the hidden tests, and Rondo does not know where every agent keeps its past.
		Ephemeral: c.Kind == loop.PrepareChat,
	}
	if s.agent, err = settings.Command(c.Agent); err != nil {
		return nil, err
	}
	options.Profile.Agent = s.agent
	if v.loan != nil {
		s.claim.Loop, options.Allow = c.LoopID, v.loan.Loop.Spec.Allow
		s.site, err = v.loan.Site(ctx, c.Permission, c.Writable)
	} else {
		s.site, err = r.host.Prepare(place)
	}
	if err != nil {
		return nil, err
	}
	options.Token = r.engine.Key.Mint(s.claim)

	// The token must be good already, since an agent lists its tools as it starts.
	r.setSeat(s)
	s.session, err = s.site.Open(ctx, options)
	if failure, ok := errors.AsType[*agent.Failure](err); ok && failure.End == loop.EndFailed && options.Resume != "" {
		options.Resume = "" // The agent has lost its session, and the transcript stands in for it.
		s.session, err = s.site.Open(ctx, options)
	}
	if err != nil {
		r.dismiss()
		return nil, err
	}
	s.briefed = options.Resume != ""
	r.learn(s)
	return s, nil
}

func (r *room) setSeat(s *seat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seat = s
}

// dismiss ends the agent, and with it its token. The floor must be held.
func (r *room) dismiss() {
	s := r.seat
	if s == nil {
		return
	}
	r.setSeat(nil)
	if s.session != nil {
		s.session.Close()
	}
	s.site.Close()
}

func (r *room) learn(s *seat) {
	info := s.session.Info()
	r.mu.Lock()
	r.info = info
	r.mu.Unlock()
	r.stirred.Notify()
}

func (r *room) agentInfo() agent.Info {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.info
}

// warm starts the agent ahead of the first message, unless a turn has it, so
// that its commands and models are known and a wrong setting shows at once.
func (r *room) warm(ctx context.Context, c loop.Chat) error {
	if !r.floor.TryLock() {
		return nil
	}
	defer r.floor.Unlock()
	_, err := r.sit(ctx, c)
	if failure, ok := errors.AsType[*agent.Failure](err); ok && failure.End == loop.EndUnavailable {
		return loop.Invalid("", "%s", failure.Message)
	}
	return err
}
