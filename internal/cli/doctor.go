package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/text"
)

func (a *app) agents() *cobra.Command {
	return a.command("agents", "List the agents, with their models and efforts", "rondo agents", func([]string) error {
		reports, err := call(a, api.Agents, api.AgentQuery{Env: a.env()})
		if err != nil {
			return err
		}
		return a.print(reports, func() {
			for _, r := range reports {
				a.out.line(bold.of(r.Name), dim.f("  %s", text.Facts(r.Version, r.Path)))
				if r.Problem != nil {
					a.out.prose("  ", strings.Join(text.Filled(r.Problem.Cause, r.Problem.Fix), "\n"))
				}
				var rows [][]span
				for _, m := range r.Models {
					row := []span{plain.of("  " + m.ID), dim.of(strings.Join(m.Efforts, " "))}
					if m.Default {
						row = append(row, dim.of("(default)"))
					}
					rows = append(rows, row)
				}
				a.out.table(nil, rows)
			}
		})
	})
}

func (a *app) doctor() *cobra.Command {
	return a.command("doctor", "Check git, the sandbox, the agents and their logins", "rondo doctor", func([]string) error {
		findings, err := call(a, api.Doctor, api.AgentQuery{Env: a.env()})
		if err != nil {
			return err
		}
		err = a.print(findings, func() {
			for _, f := range findings {
				a.out.line(tones[f.Tone], bold.f("%-9s ", f.Subject), plain.of(f.Text))
				if f.Fix != "" {
					a.out.prose(strings.Repeat(" ", 12), when(f.Tone != loop.Info, "To fix: ")+f.Fix)
				}
			}
		})
		if slices.ContainsFunc(findings, func(f ops.Finding) bool { return f.Tone == loop.Bad }) {
			return cmp.Or[error](err, exitCode(loop.ExitError))
		}
		return err
	})
}
