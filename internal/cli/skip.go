package cli

import (
	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
)

func (a *app) skip() *cobra.Command {
	return a.going("skip NAME TASK", "Have a task list go on without one of its tasks", "rondo skip plan 3",
		func(args []string) (api.Moved, error) {
			return call(a, api.Skip, api.OnTask{Target: a.lend(args[0]), Task: args[1]})
		})
}
