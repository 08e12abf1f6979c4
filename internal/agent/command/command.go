// Package command drives any program as an agent: the prompt goes to its
// standard input, and its standard output is the reply. It cannot see the
// program's tools or cost, and no turn knows of the one before.
package command

import (
	"context"
	"io"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/stdio"
	"github.com/rondo/rondo/internal/loop"
)

// Driver runs a shell line once for each turn.
type Driver struct{ Line string }

// Open starts nothing, since the line may act before it reads its prompt.
func (d Driver) Open(_ context.Context, o agent.Options) (agent.Session, error) {
	if err := agent.Choose(o.Profile, nil); err != nil {
		return nil, err
	}
	s := &session{line: d.Line, options: o}
	s.open, s.close = context.WithCancel(context.Background())
	return s, nil
}

type session struct {
	line    string
	options agent.Options
	open    context.Context
	close   context.CancelFunc
	running sync.Mutex
}

func (s *session) Info() agent.Info { return agent.Info{} }

func (s *session) Ended() bool { return s.open.Err() != nil }

func (s *session) Close() {
	s.close()
	s.running.Lock()
	defer s.running.Unlock()
}

func (s *session) Turn(ctx context.Context, spec agent.TurnInput) loop.Result {
	s.running.Lock()
	defer s.running.Unlock()
	if s.Ended() {
		return agent.ResultOf(agent.Fail(loop.EndFailed, "the session is closed"))
	}
	if ctx.Err() != nil {
		return agent.ResultOf(context.Canceled)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.open, cancel)()

	child, err := stdio.StartShell(s.options, nil, s.line)
	if err != nil {
		return agent.ResultOf(err)
	}
	turn := child.Begin(ctx, spec)
	turn.MayBeEmpty()
	child.OnExit(func() *agent.Failure { return failure(child, turn.Reply(), spec.LimitPatterns) })
	child.Follow(func(stdout io.Reader) {
		// The decoder keeps a character whole when a read splits it.
		_, _ = io.Copy(reply{turn}, unicode.UTF8.NewDecoder().Reader(stdout))
	})
	go child.Feed(spec.Prompt)
	return child.Wait(ctx, turn, child.Kill)
}

func failure(child *stdio.Child, stdout string, patterns []string) *agent.Failure {
	if child.Exit() == 0 {
		return nil
	}
	// Some agents print a refusal where their reply would be.
	if agent.IsRefusal(stdout, patterns) {
		return agent.Classify(stdout, time.Now(), patterns)
	}
	return child.Crash(patterns)
}

type reply struct{ turn *stdio.Collector }

func (r reply) Write(p []byte) (int, error) {
	r.turn.Say("", string(p))
	return len(p), nil
}
