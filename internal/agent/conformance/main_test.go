package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rondo/rondo/internal/agent"
	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/transcript"
)

// The test binary is also each fake agent and the MCP server, by its name.
var programs = map[string]func(){"tools": serveTools, "claude": fakeClaude, "codex": fakeCodex, "fake-acp": fakeACP, "fake-cmd": fakeCommand}

func TestMain(m *testing.M) {
	proc.Supervise()
	if run := programs[filepath.Base(os.Args[0])]; run != nil {
		if slices.Contains(os.Args, "--version") {
			run = func() { fmt.Println("fake 1.2.3") }
		}
		run()
		return
	}
	m.Run()
}

// serveTools is an MCP server whose tool shows what reached it.
func serveTools() {
	type input struct {
		Word string `json:"word"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "tools", Version: "1"}, nil)
	tool := &mcp.Tool{Name: "echo_word", Description: "Echo a word.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
		text := fmt.Sprint("echoed ", in.Word, " with ", os.Getenv("RONDO_TOKEN"), " ", os.Args[1:])
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

// subject is an agent under test.
type subject struct {
	name, protocol string
	real           bool
	// profile is a choice that is not the default, and model what the service
	// is then asked for.
	profile loop.Profile
	model   string
}

var large = loop.Profile{Model: "large", Effort: "high"}

// talking lists the protocols that have sessions and requests.
var talking = []string{"claude", "codex", "acp"}

var subjects = []subject{
	{"claude", "claude", false, large, "large"},
	{"codex", "codex", false, large, "large"},
	{"acp:fake-acp", "acp", false, large, "large"},
	{"cmd:fake-cmd", "cmd", false, loop.Profile{}, ""},
	{"claude", "claude", true, loop.Profile{Model: "haiku", Effort: "low"}, "claude-haiku-5-5"},
	{"codex", "codex", true, loop.Profile{Model: "gpt-6-luna", Effort: "high"}, "gpt-6-luna"},
	{"opencode", "acp", true, loop.Profile{Model: "scripted/large", Effort: "high"}, "large"},
	{"gemini", "acp", true, loop.Profile{Model: "gemini-2.5-pro"}, "gemini-2.5-pro"},
}

// eachThat runs a test for the subjects that it suits.
func eachThat(t *testing.T, suits func(subject) bool, test func(*testing.T, *rig)) {
	for _, s := range subjects {
		kind := "fake/"
		if s.real {
			kind = "real/"
		}
		if suits(s) {
			t.Run(kind+s.name, func(t *testing.T) { test(t, newRig(t, s)) })
		}
	}
}

// each runs a test for every subject, or for those of some protocols.
func each(t *testing.T, test func(*testing.T, *rig), only ...string) {
	eachThat(t, func(s subject) bool { return s.speaks(only) }, test)
}

// eachFake is each for what no real agent can be made to do.
func eachFake(t *testing.T, test func(*testing.T, *rig), only ...string) {
	eachThat(t, func(s subject) bool { return !s.real && s.speaks(only) }, test)
}

func (s subject) speaks(only []string) bool {
	return len(only) == 0 || slices.Contains(only, s.protocol)
}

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
	r.options.Tools = &agent.Server{Command: filepath.Join(r.own, "tools"), Args: []string{"an argument"}, Env: []string{"RONDO_TOKEN=" + token}}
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
	got := s.Turn(ctx, agent.Turn{Prompt: prompt, Sink: r.sink, Alive: func() { r.lives++ }, Ask: r.ask})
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

// last is the latest request to the model.
func (r *rig) last() agenttest.Request {
	r.t.Helper()
	all := r.Requests()
	if len(all) == 0 {
		r.t.Fatal("the model was never asked")
	}
	return all[len(all)-1]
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
