package chat

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/chat/rules"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/runner"
	"github.com/rondo/rondo/internal/token"
)

// startTime limits how long an agent may take to start.
const startTime = 2 * time.Minute

// agentSlot holds the one agent that a chat runs at a time.
type agentSlot struct {
	// turnMu is held to start the agent, to run a turn, or to stop the agent.
	turnMu sync.Mutex
	// session is nil while no agent runs. It changes under turnMu, and is read without it.
	session atomic.Pointer[agentSession]
	info    atomic.Pointer[agent.Info]
}

// lastInfo returns what the agent last said of itself, even if it has stopped since.
func (a *agentSlot) lastInfo() agent.Info {
	if info := a.info.Load(); info != nil {
		return *info
	}
	return agent.Info{}
}

// agentSession is a chat's running agent.
type agentSession struct {
	// chat is as it was when the agent started.
	chat rules.Chat
	// agent is what the chat's name for it stands for.
	agent   string
	claim   token.Claim
	site    *runner.Site
	session *runner.Session
	// briefed says that its session holds the conversation so far.
	briefed bool
}

// fits reports whether the agent was started with the settings that the chat has now.
func (s *agentSession) fits(c rules.Chat) bool {
	was := s.chat
	return !s.session.Ended() && was.Profile == c.Profile && was.Permission == c.Permission &&
		was.Plan == c.Plan && slices.Equal(was.Writable, c.Writable) && slices.Equal(was.With, c.With)
}

// ensureAgent returns an agent with the given settings, which it starts if need be. The
// caller holds turnMu.
func (cv *conversation) ensureAgent(ctx context.Context, c rules.Chat) (*agentSession, error) {
	if s := cv.agent.session.Load(); s != nil && s.fits(c) {
		return s, nil
	}
	cv.stopAgent()
	_, v := cv.current()
	settings, err := cv.machine.Config.Current()
	if err != nil {
		return nil, err
	}
	s := &agentSession{chat: c, claim: token.Claim{Role: c.Role(), Chat: c.ID, Step: rand.Text()}}
	place := runner.Place{ID: c.ID, Project: c.Project, Dir: c.Dir, Permission: c.Permission, Env: v.env, Writable: c.Writable, With: c.With}
	options := runner.Options{
		Profile: c.Profile, Role: c.Role(), StartTime: startTime, Plan: c.Plan, Resume: c.Session,
		// It quotes the hidden tests, and Rondo does not know where every agent saves its sessions.
		Ephemeral: c.Kind == rules.PrepareChat,
	}
	s.agent, err = settings.Command(c.Agent)
	if err != nil {
		return nil, err
	}
	options.Profile.Agent = s.agent
	if v.loan != nil {
		s.claim.Loop, options.Allow = c.LoopID, v.loan.Loop.Spec.Allow
		s.site, err = v.loan.Site(ctx, c.Permission, c.Writable, c.With)
	} else {
		s.site, err = cv.host.Prepare(place)
	}
	if err != nil {
		return nil, err
	}
	options.Token = cv.machine.Key.Mint(s.claim)

	// The token must be good already, since an agent lists its tools as it starts.
	cv.agent.session.Store(s)
	s.session, err = s.site.Open(ctx, options)
	if failure, ok := errors.AsType[*agent.Failure](err); ok && failure.End == loop.EndFailed && options.Resume != "" {
		options.Resume = "" // The agent has lost its session, and is sent the transcript instead.
		s.session, err = s.site.Open(ctx, options)
	}
	if err != nil {
		cv.stopAgent()
		return nil, err
	}
	s.briefed = options.Resume != ""
	cv.noteAgentInfo(s)
	return s, nil
}

// stopAgent ends the agent, and with it its token. turnMu must be held.
func (cv *conversation) stopAgent() {
	s := cv.agent.session.Swap(nil)
	if s == nil {
		return
	}
	if s.session != nil {
		s.session.Close()
	}
	s.site.Close()
}

func (cv *conversation) noteAgentInfo(s *agentSession) {
	cv.agent.info.Store(new(s.session.Info()))
	cv.updated.Notify()
}

// prestartAgent starts the agent ahead of the first message, unless a turn has it, so
// that its commands and models are known and a wrong setting shows at once.
func (cv *conversation) prestartAgent(ctx context.Context, c rules.Chat) error {
	if !cv.agent.turnMu.TryLock() {
		return nil
	}
	defer cv.agent.turnMu.Unlock()
	_, err := cv.ensureAgent(ctx, c)
	if failure, ok := errors.AsType[*agent.Failure](err); ok && failure.End == loop.EndUnavailable {
		return fault.Invalid("", "%s", failure.Message)
	}
	return err
}
