package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
)

func (a *app) workers() *cobra.Command {
	return a.command("workers", "List the pool's workers and what they are running", "rondo workers", func([]string) error {
		workers, err := call(a, api.Workers, api.None{})
		if err != nil {
			return err
		}
		return a.print(workers, func() {
			if len(workers) == 0 {
				a.tell("No workers. With temporal.address set in config.yaml, `rondo worker` starts one.")
				return
			}
			var rows [][]span
			for _, w := range workers {
				var steps []string
				for _, s := range w.Steps {
					steps = append(steps, s.Name+" "+s.Step)
				}
				load := plain.f("%d/%d", len(w.Steps), w.Slots)
				if w.Draining {
					load = yellow.f("%s draining", load.text)
				}
				rows = append(rows, []span{plain.of(w.Name), plain.of(w.Pool), load, dim.of(w.System), dim.of(age(w.Seen)), plain.of(strings.Join(steps, ", "))})
			}
			a.out.table([]string{"NAME", "POOL", "LOAD", "SYSTEM", "SEEN", "RUNNING"}, rows)
		})
	})
}
