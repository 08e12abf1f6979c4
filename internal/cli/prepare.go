package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
)

func (a *app) prepare() *cobra.Command {
	var auto, detach bool
	cmd := a.command("prepare NAME", "Have an agent write a draft's tests and checks",
		"rondo until \"Support ISO week dates\" --draft --name iso-weeks\nrondo prepare iso-weeks --auto", func(args []string) error {
			m, err := call(a, api.Prepare, a.lend(args[0]))
			if err != nil {
				return err
			}
			err = a.followUnless(detach, m)
			if errors.Is(err, exitCode(loop.ExitWaiting)) {
				return nil // A prepared loop waits for the person, and that is success here.
			}
			return err
		})
	cmd.Flags().BoolVar(&auto, "auto", false, "let the agent decide alone what done means")
	detachFlag(cmd, &detach)
	return cmd
}
