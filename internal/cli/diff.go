package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/ops"
)

func (a *app) diff() *cobra.Command {
	var stat bool
	cmd := a.command("diff [NAME] [PATH]", "Show what a loop has changed", "rondo diff\nrondo diff iso-weeks --stat",
		func(args []string) error {
			q := ops.DiffQuery{Ref: a.ref(args[0]), Patch: !stat}
			if len(args) > 1 {
				q.Path = args[1]
			}
			d, err := call(a, api.Diff, q)
			if err != nil {
				return err
			}
			return a.print(d, func() {
				if stat {
					a.diffStat(d)
				} else {
					a.patch(d)
				}
			})
		})
	cmd.Flags().BoolVar(&stat, "stat", false, "list the files and their totals only")
	return cmd
}

func (a *app) diffStat(d ops.Diff) {
	var rows [][]span
	for _, f := range d.Files {
		row := []span{plain.of(f.Path), green.f("+%d", f.Added), red.f("-%d", f.Deleted)}
		if f.Locked {
			row = append(row, yellow.of("locked"))
		}
		rows = append(rows, row)
	}
	a.out.table(nil, rows)
	a.out.line(dim.of(d.Change.String()))
}

func (a *app) patch(d ops.Diff) {
	switch {
	case len(d.Files) == 0:
		a.tell("Nothing has changed.")
	case !a.out.terminal:
		_, _ = os.Stdout.Write(d.Patch) // Byte for byte, so that "git apply" takes it.
	default:
		a.out.hunks("", string(d.Patch))
	}
	if d.Cut {
		a.warn("The diff is cut short here. For all of it, run `git diff %.10s %.10s`.", d.From, d.To)
	}
}
