package cli

import (
	"cmp"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/pool"
	"github.com/rondo/rondo/internal/server"
)

func (a *app) workers() *cobra.Command {
	return a.command("workers [NAME]", "List the pool's workers and their load, or where a loop's steps ran", "rondo workers\nrondo workers iso-weeks", func(args []string) error {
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
				rows = append(rows, []span{plain.of(w.Name), plain.of(w.Pool), load, dim.of(w.System), dim.of(age(w.Seen)), plain.of(strings.Join(steps, ", "))})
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

func (a *app) placements(name string) error {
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

func (a *app) worker() *cobra.Command {
	shift := pool.Shift{Server: os.Getenv("RONDO_SERVER"), Env: os.Environ()}
	cmd := a.command("worker", "Run a pool's steps on this machine", "RONDO_SERVER=https://rondo.example.com:7433 rondo worker --pool macos --slots 4", func([]string) (err error) {
		if !remote() {
			return loop.Invalid("RONDO_SERVER", "set it to the URL of `rondo serve --listen`, like https://rondo.example.com:7433")
		}
		if err := api.CheckAddress(shift.Server); err != nil {
			return err
		}
		if shift.Home, err = home.Find(); err != nil {
			return err
		}
		var lines sync.Mutex
		shift.Say = func(format string, args ...any) {
			lines.Lock()
			defer lines.Unlock()
			a.tell(format, args...)
		}
		if err := server.Furnish(shift.Home); err != nil {
			return err
		}
		return pool.Work(a.ctx, shift)
	})
	cmd.Long = `A worker needs RONDO_SERVER, and the server's temporal settings in its own
config.yaml. Agents and checks run with its environment and its logins. On
SIGTERM or Ctrl+C it finishes the steps that it has, and takes no more.`
	cmd.Flags().StringVar(&shift.Pool, "pool", loop.DefaultPool, "take the steps of `POOL`")
	cmd.Flags().IntVar(&shift.Slots, "slots", 2, "run `N` steps at once")
	cmd.Flags().StringVar(&shift.Name, "name", "", "go by `NAME` (default: from the machine's name)")
	return cmd
}
