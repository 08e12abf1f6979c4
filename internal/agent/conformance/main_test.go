package conformance

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rondo/rondo/internal/spec"
)

// The test binary is also each fake agent and the MCP server, by its name.
var programs = map[string]func(){
	"tools": serveTools, "claude": fakeClaude, "codex": fakeCodex, "fake-acp": fakeACP, "fake-cmd": fakeCommand,
}

func TestMain(m *testing.M) {
	if run := programs[filepath.Base(os.Args[0])]; run != nil {
		if slices.Contains(os.Args, "--version") {
			run = func() { fmt.Println("fake 9.8.7") }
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
	profile spec.Profile
	model   string
}

var large = spec.Profile{Model: "large", Effort: "high"}

// talking lists the protocols that have sessions and requests.
var talking = []string{"claude", "codex", "acp"}

var subjects = []subject{
	{"claude", "claude", false, large, "large"},
	{"codex", "codex", false, large, "large"},
	{"acp:fake-acp", "acp", false, large, "large"},
	{"cmd:fake-cmd", "cmd", false, spec.Profile{}, ""},
	{"claude", "claude", true, spec.Profile{Model: "haiku", Effort: "low"}, "claude-haiku-5-5"},
	{"codex", "codex", true, spec.Profile{Model: "gpt-6-luna", Effort: "high"}, "gpt-6-luna"},
	{"opencode", "acp", true, spec.Profile{Model: "scripted/large", Effort: "high"}, "large"},
	{"gemini", "acp", true, spec.Profile{Model: "gemini-2.5-pro"}, "gemini-2.5-pro"},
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
