package conformance

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

// rig is one agent, with a model, a home and a folder of its own.
type rig struct {
	subject
	*agenttest.Model
	t       *testing.T
	agent   registry.Agent
	options agent.Options
	home    string
	// own holds the links to the test binary.
	own string

	mu       sync.Mutex
	entries  []transcript.Entry
	requests []agent.Request
	lives    int
	// answer is the person; by default one who allows everything.
	answer agent.Handler
	// watch sees each entry as it happens.
	watch func(transcript.Entry)
}

const token = "token-for-the-tools"

func newRig(t *testing.T, s subject) *rig {
	r := &rig{subject: s, t: t, home: t.TempDir(), own: t.TempDir()}
	bin := r.own
	if s.real {
		bin = agenttest.Bin(t)
	}
	self, err := os.Executable()
	check(t, err)
	for name := range programs {
		check(t, os.Symlink(self, filepath.Join(r.own, name)))
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	r.Model = agenttest.Start()
	t.Cleanup(r.Close)
	env, err := r.Env(bin, r.home)
	check(t, err)
	r.agent, err = registry.Find(s.name)
	check(t, err)
	r.options = agent.Options{Dir: dir, Env: env, Launch: r.launch}
	r.answer = func(context.Context, agent.Request) agent.Answer { return agent.Answer{Allow: true} }
	return r
}

func (r *rig) withTools() {
	r.options.Tools = &agent.Server{
		Command: filepath.Join(r.own, "tools"), Args: []string{"an argument"}, Env: []string{"RONDO_TOKEN=" + token},
	}
}

// patience is for a loaded machine; nothing waits this long when all is well.
const patience = 2 * time.Minute

func (r *rig) tryOpen() (agent.Session, error) {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	s, err := r.agent.Open(ctx, r.options)
	if err == nil {
		r.t.Cleanup(s.Close)
	}
	return s, err
}

func (r *rig) open() agent.Session {
	r.t.Helper()
	s, err := r.tryOpen()
	check(r.t, err)
	return s
}

// turn runs a turn that must come to the given end.
func (r *rig) turn(ctx context.Context, s agent.Session, prompt string, want loop.End) loop.Result {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r.entries, r.requests, r.lives = nil, nil, 0
	got := s.Turn(ctx, agent.TurnInput{Prompt: prompt, Sink: r.sink, Alive: func() { r.lives++ }, Ask: r.ask})
	if got.End != want || errors.Is(ctx.Err(), context.DeadlineExceeded) {
		r.t.Fatalf("the turn ended as %s, want %s: %s\nentries: %+v\nrequests: %+v", got.End, want, got.Error, r.entries, r.requests)
	}
	if began, ended := r.of(transcript.Tool), r.of(transcript.ToolEnd); len(began) != len(ended) {
		r.t.Errorf("tools began %+v, and ended %+v", began, ended)
	}
	return got
}

func (r *rig) sink(e transcript.Entry) {
	r.entries = append(r.entries, e)
	if r.watch != nil {
		r.watch(e)
	}
}

func (r *rig) ask(ctx context.Context, request agent.Request) agent.Answer {
	r.mu.Lock()
	r.requests = append(r.requests, request)
	r.mu.Unlock()
	return r.answer(ctx, request)
}

func (r *rig) of(kind transcript.Kind) []transcript.Entry {
	return slices.DeleteFunc(slices.Clone(r.entries), func(e transcript.Entry) bool { return e.Kind != kind })
}

// asked returns the turn's first request of a kind.
func (r *rig) asked(kind agent.RequestKind) agent.Request {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.requests, func(request agent.Request) bool { return request.Kind == kind })
	if i < 0 {
		r.t.Fatalf("no %s request among %+v; entries: %+v", kind, r.requests, r.entries)
	}
	return r.requests[i]
}

func (r *rig) path(name string) string { return filepath.Join(r.options.Dir, name) }

func (r *rig) file(name string) string {
	data, _ := os.ReadFile(r.path(name))
	return string(data)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, what, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q: %.600q", what, want, got)
		}
	}
}
