package runner

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/transcript"
)

// maxRestarts of one turn leaves room for a login that the person's other sessions
// save again and again, as they do for each MCP server that they sign in to.
const maxRestarts = 5

// renewingSession is the session of an agent that cannot renew its own login. When a turn
// fails over the login, another process renews it, and the turn goes on with a new agent.
//
// Codex always runs like this, and Claude Code does in a sandbox. They save a login by renaming
// a new file into the folder that also holds their settings and their saved sessions. On macOS, Claude
// Code renews its own, in the Keychain. A login that was replaced there is found by the restart.
type renewingSession struct {
	site    *Site
	agent   registry.Agent
	options agent.Options
	// logins holds the login files as they were when the agent started.
	logins map[string]os.FileInfo

	tokens []*state.Tokens

	mu      sync.Mutex
	session agent.Session
	// stopSharing ends the sharing of tokens with that session.
	stopSharing func()
	closed      bool
}

func (s *renewingSession) open(ctx context.Context, o agent.Options) (agent.Session, error) {
	s.options = o
	if o.StandIn {
		s.agent.RenewIfDue(ctx, s.renewalEnv(), s.launchRenewal)
	}
	s.logins = map[string]os.FileInfo{}
	for _, path := range s.agent.LoginFiles(s.site.Env) {
		s.logins[path], _ = os.Stat(path)
	}
	stopSharing, err := shareTokens(s.tokens)
	if err != nil {
		return nil, err
	}
	next, err := s.agent.Open(ctx, o)
	if err != nil {
		stopSharing()
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.session, s.stopSharing = next, stopSharing
	if s.closed {
		s.closeAgent()
	}
	return s, nil
}

func (s *renewingSession) loginReplaced() bool {
	for path, was := range s.logins {
		now, err := os.Stat(path)
		if err == nil && (!os.SameFile(was, now) || !now.ModTime().Equal(was.ModTime())) {
			return true
		}
	}
	return false
}

// renew reports whether it tried. It does not if another loop or server has renewed the login first.
func (s *renewingSession) renew(ctx context.Context) (tried bool, err error) {
	err = s.agent.Renew(ctx, s.renewalEnv(), s.launchRenewal, func() bool {
		tried = tried || !s.loginReplaced()
		return tried
	})
	return tried || err != nil, err
}

// renewalEnv has the person's PATH, since the site's starts with a folder that the builder can write.
func (s *renewingSession) renewalEnv() []string {
	return proc.Setenv(s.site.Env, "PATH="+proc.Getenv(s.site.place.Env, "PATH"))
}

// launchRenewal lets the agent write its real state folder, so the saved sessions there cannot be
// hidden from it. It gets no prompt, and runs nothing that another agent could have left for it.
func (s *renewingSession) launchRenewal(c proc.Command) (*proc.Process, error) {
	layout := s.site.agentLayout(s.agent.StateFolders(s.site.Env))
	layout.Past = nil
	policy, err := s.site.confine(layout)
	if err != nil {
		return nil, err
	}
	return (&Session{policy: policy, place: s.site.place}).launch(c)
}

// restartHelps reports whether a turn failed for a reason that a new agent with a fresh login would not have.
func (s *renewingSession) restartHelps(r loop.Result, justRenewed bool) bool {
	sealed := s.site.place.Sealed
	switch {
	case r.End == loop.EndFailed, r.End == loop.EndOutage:
		// A sealed agent cannot read a login file that was replaced, and may not say so.
		return sealed && s.loginReplaced()
	case r.End != loop.EndLogin:
		return false
	case s.loginReplaced():
		return true
	case !sealed && !mayBeSubscription(s.Info().Login):
		return false
	}
	// A login that is refused straight after its renewal needs the person.
	return !justRenewed || r.Usage.Tokens > 0
}

func mayBeSubscription(l agent.Login) bool {
	return l == agent.LoginSubscription || l == agent.LoginUnknown
}

func (s *renewingSession) Turn(ctx context.Context, t agent.TurnInput) loop.Result {
	var spent spec.Usage
	sink := t.Sink
	notice := func(text string) { sink(transcript.Entry{At: time.Now(), Kind: transcript.Notice, Text: text}) }
	t.Sink = func(e transcript.Entry) {
		if e.Kind == transcript.Spent {
			e.Usage = e.Usage.Plus(spent)
		}
		sink(e)
	}
	renewed := false
	for restarts := 0; ; restarts++ {
		r := s.current().Turn(ctx, t)
		restart := restarts < maxRestarts && s.restartHelps(r, renewed)
		spent = spent.Plus(r.Usage)
		r.Usage = spent
		if !restart {
			return r
		}
		notice("the agent's login has changed or run out; starting it again")
		var err error
		renewed, err = s.renew(ctx)
		if ctx.Err() != nil {
			return r
		}
		if err != nil {
			notice("the login could not be renewed: " + err.Error())
		}
		if !s.reopen(ctx, r.Session) {
			return r
		}
	}
}

// reopen replaces the agent, and resumes its conversation if that was saved.
func (s *renewingSession) reopen(ctx context.Context, id string) bool {
	s.mu.Lock()
	s.closeAgent()
	s.mu.Unlock()
	o := s.options
	for _, resume := range slices.Compact([]string{id, ""}) {
		o.Resume = resume
		if _, err := s.open(ctx, o); err == nil {
			return !s.Ended()
		}
	}
	return false
}

func (s *renewingSession) current() agent.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}

func (s *renewingSession) Info() agent.Info { return s.current().Info() }

func (s *renewingSession) Ended() bool { return s.current().Ended() }

func (s *renewingSession) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.closeAgent()
}

// closeAgent needs mu to be held.
func (s *renewingSession) closeAgent() {
	s.session.Close()
	s.stopSharing()
}
