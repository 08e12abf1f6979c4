package cli

import (
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/pool"
	"github.com/rondo/rondo/internal/server"
)

func (a *app) worker() *cobra.Command {
	options := pool.WorkerOptions{Server: os.Getenv("RONDO_SERVER"), Env: os.Environ()}
	cmd := a.command("worker", "Run a pool's steps on this machine",
		"RONDO_SERVER=https://rondo.example.com:7433 rondo worker --pool macos --slots 4", func([]string) (err error) {
			if !remote() {
				return fault.Invalid("RONDO_SERVER", "set it to the URL of `rondo serve --listen`, like https://rondo.example.com:7433")
			}
			if err := api.CheckAddress(options.Server); err != nil {
				return err
			}
			options.Home, err = home.Find()
			if err != nil {
				return err
			}
			var lines sync.Mutex
			options.Say = func(format string, args ...any) {
				lines.Lock()
				defer lines.Unlock()
				a.tell(format, args...)
			}
			if err := server.PrepareHome(options.Home); err != nil {
				return err
			}
			return pool.Work(a.ctx, options)
		})
	cmd.Long = `A worker needs RONDO_SERVER, and the server's temporal settings in its own
config.yaml. Agents and checks run with its environment and its logins. On
SIGTERM or Ctrl+C it finishes the steps that it has, and takes no more.`
	cmd.Flags().StringVar(&options.Pool, "pool", loop.DefaultPool, "take the steps of `POOL`")
	cmd.Flags().IntVar(&options.Slots, "slots", 2, "run `N` steps at once")
	cmd.Flags().StringVar(&options.Name, "name", "", "go by `NAME` (default: from the machine's name)")
	return cmd
}
