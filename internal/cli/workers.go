package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
)

func (a *app) workers() *cobra.Command {
	return a.command("workers [NAME]", "List the workers, or show where a loop's steps ran",
		"rondo workers\nrondo workers iso-weeks", func(args []string) error {
			if len(args) > 0 {
				return a.placements(args[0])
			}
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
					rows = append(rows, []span{plain.of(w.Name), plain.of(w.Pool), load, dim.of(w.System), dim.of(age(w.Seen)),
						plain.of(strings.Join(steps, ", "))})
				}
				a.out.table([]string{"NAME", "POOL", "LOAD", "SYSTEM", "SEEN", "RUNNING"}, rows)
			})
		})
}

// placement is where a step ran. Worker is empty for the server's own machine.
type placement struct {
	Step    string    `json:"step"`
	Worker  string    `json:"worker"`
	End     loop.End  `json:"end"`
	EndedAt time.Time `json:"ended_at"`
}

func (a *app) placements(typed string) error {
	name, err := a.wholeName(typed)
	if err != nil {
		return err
	}
	history, err := call(a, api.History, a.ref(name))
	if err != nil {
		return err
	}
	ran := []placement{}
	for _, r := range history.Steps {
		if r.Result != nil {
			ran = append(ran, placement{r.ID, r.Result.Host, r.Result.End, r.Ended})
		}
	}
	return a.print(ran, func() {
		var rows [][]span
		for _, p := range ran {
			rows = append(rows, []span{plain.of(p.Step), plain.of(cmp.Or(p.Worker, "-")), plain.of(string(p.End)), dim.of(age(p.EndedAt))})
		}
		a.out.table([]string{"STEP", "WORKER", "END", "AGE"}, rows)
	})
}
