package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
)

func (a *app) tool() *cobra.Command {
	return a.command("tool [TOOL] [JSON]", "List the tools that Rondo gives the agent, or call one",
		`rondo tool ask_user '{"question": "Do weeks start on Monday?"}'`, func(args []string) error {
			if len(args) == 0 {
				tools, err := call(a, api.ListTools, api.None{})
				if err != nil {
					return err
				}
				return a.printJSON(tools)
			}
			in := a.toolCall(args[0])
			if len(args) > 1 {
				if err := json.Unmarshal([]byte(args[1]), &in.Args); err != nil {
					return fault.Invalid("arguments", "they are not JSON: %v", err)
				}
			}
			out, err := call(a, api.CallTool, in)
			if err != nil {
				return err
			}
			return a.printJSON(out)
		})
}
