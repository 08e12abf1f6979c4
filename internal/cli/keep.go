package cli

import (
	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
)

func (a *app) keep() *cobra.Command {
	var flags changes
	cmd := a.command("keep [NAME] WHEN", "Run checks on a schedule, and repair what breaks them",
		"rondo keep iso-weeks hourly\nrondo keep --check \"go test ./...\" \"every 30m\"", func(args []string) error {
			in := api.GuardRequest{Creation: ops.Creation{Dir: a.folder(), Spec: spec.Defaults(spec.KindScheduled), Env: a.env()}}
			if len(args) == 2 {
				name, err := a.wholeName(args[0])
				if err != nil {
					return err
				}
				in.Of = a.ref(name)
				in.Spec, err = call(a, api.GuardOf, in.Of)
				if err != nil {
					return err
				}
			}
			in.Spec.Schedule = args[len(args)-1]
			switch err := flags.apply(&in.Spec, false); {
			case err != nil:
				return err
			case len(args) == 2:
				return a.saved(call(a, api.Keep, in))
			case len(in.Spec.Check) == 0:
				return fault.Invalid("check",
					"a guard needs checks; use `rondo keep NAME WHEN` for a finished goal loop's, or `rondo keep --check CMD WHEN`")
			}
			return a.saved(call(a, api.Create, in.Creation))
		})
	cmd.Long = `Runs the checks whenever the source branch has moved, at no token cost. When one
stays red, it finds the first bad commit and queues one loop to repair it, which
waits for your approval.

` + whenHelp
	flags.declare(cmd, creationFlags(spec.Guard)...)
	return cmd
}
