package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/mcp"
)

func (a *app) tool() *cobra.Command {
	return a.command("tool [TOOL] [JSON]", "Inside a step or chat: list its tools, or call one",
		`rondo tool ask_user '{"question": "Do weeks start on Monday?"}'`, func(args []string) error {
			if len(args) == 0 {
				tools, err := call(a, api.ListTools, api.None{})
				if err != nil {
					return err
				}
				return a.printJSON(tools)
			}
			in := api.ToolCall{Tool: args[0]}
			if len(args) > 1 {
				if err := json.Unmarshal([]byte(args[1]), &in.Args); err != nil {
					return loop.Invalid("arguments", "they are not JSON: %v", err)
				}
			}
			out, err := call(a, api.CallTool, in)
			if err != nil {
				return err
			}
			return a.printJSON(out)
		})
}

func (a *app) mcp() *cobra.Command {
	return a.command("mcp", "Serve Rondo's tools over MCP on stdin and stdout", "rondo mcp", func([]string) error {
		client, err := a.connect()
		if err != nil {
			return err
		}
		return mcp.Serve(a.ctx, client)
	})
}
