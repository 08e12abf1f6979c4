package journeys

import (
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestThePersonsOwnAgentManagesLoopsOverMCP(t *testing.T) {
	d := rondotest.New(t, nil)
	d.Write("state/config.yaml", "agent: \"cmd:true\"\n")
	client := mcp.NewClient(&mcp.Implementation{Name: "editor"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: d.Command("rondo", "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	const want = "create_loop delete_loop draft_goal list_agents list_loops list_runs pause_loop read_memory resume_loop run_loop update_loop"
	if got := strings.Join(names, " "); got != want {
		t.Errorf("tools: %s", got)
	}

	call := func(tool string, args map[string]string, refused bool, words string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != refused || !strings.Contains(text, words) {
			t.Errorf("%s: %s", tool, text)
		}
	}
	review := map[string]string{"name": "Review"}
	call("create_loop", map[string]string{"name": "Review", "instructions": "Look", "schedule": "daily 9:00", "agent": "cmd:echo fine"}, false,
		"next_run")
	call("update_loop", map[string]string{"name": "Review", "permission": "full"}, true, "only a chat that has the permission full")

	// The server may have gone by the next call.
	d.Rondo(0, "server", "stop")
	call("run_loop", review, false, "running")
	d.Rondo(0, "wait", "review")
	call("list_runs", review, false, `"summary":"fine`)
	call("list_agents", nil, false, "codex")
	call("draft_goal", map[string]string{"goal": "Be fast"}, false, `"state":"planning"`)
	call("delete_loop", review, false, "review")
	var left []loop.View
	d.JSON(&left, 0, "ls")
	if len(left) != 1 || left[0].Slug != "be-fast" {
		t.Errorf("%+v", left)
	}
}
