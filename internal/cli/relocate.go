package cli

import (
	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/text"
)

func (a *app) relocate() *cobra.Command {
	const about = "Attach a loop to its project after a move or a new clone"
	return a.command("relocate NAME", about, "rondo relocate iso-weeks", func(args []string) error {
		moved, err := call(a, api.Relocate, a.ref(args[0]))
		if err != nil {
			return err
		}
		for _, warning := range moved.Warnings {
			a.warn("%s", warning)
		}
		return a.print(moved, func() { a.out.line(plain.f("Attached %s to %s.", text.List(moved.Loops), moved.To)) })
	})
}
