package cli

import (
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

// checkCalls is how often `rondo check` waits for a running round. Together they end before an agent's shell gives up, at two minutes.
const checkCalls = 2

var checkExits = map[ops.RoundState]int{
	ops.RoundPassed: loop.ExitMet, ops.RoundFailed: loop.ExitError, ops.RoundRunning: loop.ExitWaiting,
}

func (a *app) check() *cobra.Command {
	return a.command("check", "Run the loop's checks on the files as they are now", "rondo check", func([]string) error {
		if os.Getenv("RONDO_TOKEN") == "" {
			return fault.Refused("`rondo check` is for an agent during a build; to run a loop's checks again yourself, use `rondo recheck NAME`")
		}
		round := ops.AskedRound{State: ops.RoundRunning}
		for i := 0; i < checkCalls && round.State == ops.RoundRunning; i++ {
			out, err := call(a, api.CallTool, a.toolCall(api.CheckTool))
			if err != nil {
				return err
			}
			if err := json.Unmarshal(out, &round); err != nil {
				return err
			}
		}
		if err := a.print(round, func() { a.out.raw(round.Feedback) }); err != nil {
			return err
		}
		return exitCode(checkExits[round.State])
	})
}
