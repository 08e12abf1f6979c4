package runner

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

// renewTime bounds a renewal, which is not cut short otherwise: the old token is
// spent before the new one is saved.
const renewTime = 30 * time.Second

// renew starts the agent with its real state folder, past and all. It is given
// no prompt, and runs nothing that another could have left it.
func (s *Site) renew(a registry.Agent) error {
	layout := s.agentLayout(a.StateFolders(s.Env))
	layout.Past = nil
	policy, err := s.confine(layout)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), renewTime)
	defer cancel()
	bare := &Session{policy: policy, place: s.place}
	return a.Renew(ctx, agent.Options{Dir: "/", Env: s.Env, Launch: bare.launch, Unattended: true, Ephemeral: true})
}

// maxRestarts of one turn leaves room for a login that the person's other sessions
// save again and again, as they do for each MCP server that they sign in to.
const maxRestarts = 5

// renewing is the session of a sealed Claude Code or Codex. They save a login by
// renaming a new file beside their past, where a sealed agent can read only the
// files that it started with. So when a turn fails over its login, that is renewed
// apart, and the turn goes on in a new sandbox.
type renewing struct {
	site    *Site
	agent   registry.Agent
	options agent.Options
	// logins holds the login files that the sandbox was made with.
	logins map[string]os.FileInfo

	mu      sync.Mutex
	session agent.Session
	closed  bool
}

func (s *renewing) open(ctx context.Context, o agent.Options) (agent.Session, error) {
	s.options, s.logins = o, map[string]os.FileInfo{}
	for _, path := range s.agent.FrozenLogins(s.site.Env) {
		s.logins[path], _ = os.Stat(path)
	}
	next, err := s.agent.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session = next; s.closed {
		next.Close()
	}
	return s, nil
}

func (s *renewing) loginReplaced() bool {
	for path, was := range s.logins {
		if now, err := os.Stat(path); err == nil && (!os.SameFile(was, now) || !now.ModTime().Equal(was.ModTime())) {
			return true
		}
	}
	return false
}

// renew reports whether it tried. Loops that share a login run out together, and a
// refresh token works once, so the first renews it for all.
func (s *renewing) renew(ctx context.Context) (tried bool, err error) {
	select {
	case s.site.host.renewal <- struct{}{}:
		defer func() { <-s.site.host.renewal }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil || s.loginReplaced() {
		return false, nil
	}
	return true, s.site.renew(s.agent)
}

func (s *renewing) Turn(ctx context.Context, t agent.TurnInput) loop.Result {
	var spent loop.Usage
	sink := t.Sink
	notice := func(text string) { sink(transcript.Entry{At: time.Now(), Kind: transcript.Notice, Text: text}) }
	t.Sink = func(e transcript.Entry) {
		if e.Kind == transcript.Spent {
			e.Usage = e.Usage.Plus(spent)
		}
		sink(e)
	}
	for restarts, renewed := 0, false; ; restarts++ {
		r := s.current().Turn(ctx, t)
		// A login that is refused straight after its renewal needs the person.
		renewable := r.End == loop.EndLogin && (!renewed || r.Usage.Tokens > 0)
		replaced := (r.End == loop.EndLogin || r.End == loop.EndFailed) && s.loginReplaced()
		spent = spent.Plus(r.Usage)
		r.Usage = spent
		if !renewable && !replaced || restarts == maxRestarts {
			return r
		}
		notice("the agent's login has changed or run out; starting it again")
		var err error
		if renewed, err = s.renew(ctx); err != nil {
			notice("the login could not be renewed: " + err.Error())
		}
		if !s.reopen(ctx, r.Session) {
			return r
		}
	}
}

// reopen replaces the agent, with its conversation if it has kept that.
func (s *renewing) reopen(ctx context.Context, id string) bool {
	s.current().Close()
	o := s.options
	for _, o.Resume = range slices.Compact([]string{id, ""}) {
		if _, err := s.open(ctx, o); err == nil {
			return !s.Ended()
		}
	}
	return false
}

func (s *renewing) current() agent.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}

func (s *renewing) Info() agent.Info { return s.current().Info() }

func (s *renewing) Ended() bool { return s.current().Ended() }

func (s *renewing) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.session.Close()
}
