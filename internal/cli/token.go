package cli

import (
	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
)

func (a *app) token() *cobra.Command {
	create := a.command("create PERSON", "Make a token for a person, and print it once", "rondo token create ada", func(args []string) error {
		made, err := call(a, api.CreateToken, api.TokenName{Name: args[0]})
		if err != nil {
			return err
		}
		return a.print(made, func() {
			a.out.line(plain.of(made.Token))
			a.tell("%s sets this as RONDO_TOKEN, and can then run any command on this server. It is not shown again.", made.Name)
		})
	})
	ls := a.command("ls", "List the named tokens", "rondo token ls", func([]string) error {
		holders, err := call(a, api.ListTokens, api.None{})
		if err != nil {
			return err
		}
		return a.print(holders, func() {
			var rows [][]span
			for _, h := range holders {
				rows = append(rows, []span{plain.of(h.Name), dim.of(age(h.Created))})
			}
			a.out.table([]string{"NAME", "AGE"}, rows)
		})
	})
	revoke := a.command("revoke PERSON", "Revoke a token", "rondo token revoke ada", func(args []string) error {
		gone, err := call(a, api.RevokeToken, api.TokenName{Name: args[0]})
		if err != nil {
			return err
		}
		return a.print(gone, func() { a.out.line(plain.f("Revoked the token of %s.", gone.Name)) })
	})
	ls.Aliases = []string{"list"}
	return family("token", "Let other people use this server", create, ls, revoke)
}
