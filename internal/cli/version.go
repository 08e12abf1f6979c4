package cli

import (
	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/version"
)

func (a *app) version() *cobra.Command {
	return a.command("version", "Print the version", "rondo version", func([]string) error {
		b := version.Current()
		return a.print(b, func() { a.out.line(plain.of("rondo " + b.Version)) })
	})
}
