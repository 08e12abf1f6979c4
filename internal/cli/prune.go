package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/text"
)

func (a *app) prune() *cobra.Command {
	var in ops.Pruning
	cmd := a.command("prune", "Free the disk space that finished loops no longer need",
		"rondo prune --dry-run\nrondo prune --older-than 7d", func([]string) error {
			p, err := call(a, api.Prune, in)
			if err != nil {
				return err
			}
			for _, left := range p.Left {
				a.warn("Not removed: %s", left)
			}
			return a.print(p, func() {
				verb := "Freed"
				if in.DryRun {
					verb = "Would free"
				}
				if len(p.Destinations) > 0 {
					a.out.line(plain.f("%s the destinations that were left behind: %s.", verb, text.List(p.Destinations)))
				}
				if len(p.Loops) == 0 && p.Freed == 0 {
					a.out.line(plain.of("Nothing is old enough to remove."))
				} else {
					a.out.line(plain.f("%s %s.", verb, size(p.Freed)), dim.f("  %s", text.List(p.Loops)))
				}
				var rows [][]span
				for _, use := range p.Use {
					rows = append(rows, []span{dim.of("  " + use.What), plain.of(size(use.Bytes))})
				}
				a.out.table(nil, rows)
			})
		})
	cmd.Long = `Removes the transcripts, checkouts and snapshots of finished goal loops, in every
project, and the caches of projects that no longer have loops. Each loop's record
and branch stay. The server does the same each day, by "retention" in config.yaml.
Caches over its "cache_limit_gb" go too, the longest unused first.`
	cmd.Flags().Func("older-than", "only of loops that finished at least `DURATION` ago (default: the retention, 30d)",
		func(text string) error {
			return in.OlderThan.UnmarshalText([]byte(text))
		})
	cmd.Flags().BoolVar(&in.All, "all", false, "of every finished loop")
	cmd.Flags().BoolVar(&in.DryRun, "dry-run", false, "only say what would be removed")
	return cmd
}

func size(bytes int64) string {
	n := float64(bytes)
	for _, unit := range []string{"kB", "MB"} {
		n /= 1000
		if n < 1000 {
			return fmt.Sprintf("%.1f %s", n, unit)
		}
	}
	return fmt.Sprintf("%.1f GB", n/1000)
}
