package cli

import (
	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
)

func (a *app) rm() *cobra.Command {
	var yes, withDestination bool
	cmd := a.command("rm NAME", "Delete a loop with its history, workspace and branch", "rondo rm iso-weeks --yes", func(args []string) error {
		d, err := call(a, api.Show, a.ref(args[0]))
		if err == nil && !yes {
			err = a.confirm("--yes", "Delete %s (%s), with its history and any work that has not landed?", d.Slug, d.State)
		}
		if err != nil {
			return err
		}
		removed, err := call(a, api.Remove, api.Removal{Ref: a.ref(d.ID), WithDestination: withDestination})
		if err != nil {
			return err
		}
		for _, left := range removed.Left {
			a.warn("Left behind: %s", left)
		}
		return a.print(removed, func() { a.out.line(plain.f("Deleted %s.", d.Slug)) })
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&withDestination, "with-destination", false, "also remove destinations that its earlier runs made and left behind")
	return cmd
}
