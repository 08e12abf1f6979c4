package main

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

// typical is the median time of something quick.
func typical(do func()) time.Duration {
	var took samples
	for range 15 {
		took = append(took, timed(do))
	}
	return took.median()
}

func (w *world) timeCommands(setting string, target time.Duration, commands ...[]string) {
	for _, args := range commands {
		words := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == scheduled || strings.HasPrefix(arg, "loop-") })
		state(fmt.Sprintf("`rondo %s`, %s", strings.Join(words, " "), setting), typical(func() { w.rondo(0, args...) }), target, span)
	}
}

func (w *world) coldStart(args ...string) time.Duration {
	w.rondo(0, "server", "stop")
	return timed(func() { w.rondo(0, args...) })
}

// faces reads the same loops through each interface: 1,000, of which the one
// that is looked at has had 200 iterations.
func faces(l *lab) {
	w := l.thousandLoops()
	long := w.until(loop.ExitHalted, 200, "cmd:"+w.instantAgent(), instantCheck)

	state("A command that has to start the server, 1,000 loops", w.coldStart("show", long), noTarget, span)
	w.timeCommands("1,000 loops", 30*time.Millisecond, []string{"--help"}, []string{"ls"}, []string{"show", long})
	w.timeCommands("1,000 loops", noTarget, []string{"ls", "--json"})
	w.timeCommands("200 iterations", noTarget, []string{"logs", long}, []string{"diff", long})

	state("API `loops.list`, 1,000 loops", typical(func() { call(w, api.List, ops.Filter{}) }), noTarget, span)
	state("API `loops.history`, 200 iterations", typical(func() { call(w, api.History, ops.Ref{Name: long}) }), noTarget, span)
	var tools mcpClient
	state("MCP: start and handshake", timed(func() { tools = w.connectMCP() }), noTarget, span)
	defer tools.Close()
	state("MCP `list_loops`, 1,000 loops", typical(func() { tools.use("list_loops", map[string]string{}) }), noTarget, span)
	drafts := 0
	state("`rondo until --draft`, 1,000 loops", typical(func() {
		drafts++
		w.rondo(0, "until", goal, "--name", fmt.Sprint("draft-", drafts), "--agent", "cmd:true", "--check", instantCheck, "--draft")
	}), noTarget, span)

	page, project := w.pageOf(long), "?project="+url.QueryEscape(w.Project)
	w.timePages("1,000 loops", "/", "/board", "/project"+project, "/new"+project, "/settings", "/workers", "/chats/new"+project,
		page, page+"/edit", page+"/changes", page+"/history", page+"/steps/"+call(w, api.History, ops.Ref{Name: long}).Steps[1].ID)
}

// mcpClient is a session with `rondo mcp`.
type mcpClient struct{ *mcp.ClientSession }

func (w *world) connectMCP() mcpClient {
	client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
	return mcpClient{must(client.Connect(context.Background(), &mcp.CommandTransport{Command: w.Command("rondo", "mcp")}, nil))}
}

func (c mcpClient) use(tool string, arguments map[string]string) {
	if result := must(c.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: arguments})); result.IsError {
		failf("%s: %+v", tool, result.Content[0])
	}
}
