package cli

import (
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/service"
)

func (a *app) service() *cobra.Command {
	do := func(use, short string, act func(service.Service) error) *cobra.Command {
		return a.command(use, short, "rondo service "+use, func([]string) error {
			s, err := service.New(os.Environ())
			if err == nil {
				err = act(s)
			}
			if err != nil {
				return err
			}
			status, err := s.Status(a.ctx)
			if err != nil {
				return err
			}
			return a.print(status, func() { a.serviceStatus(status) })
		})
	}
	return family("service", "Keep the server up, so that no run is missed",
		do("install", "Start the server now and at each login", a.installService),
		do("uninstall", "Stop the service, and remove it", func(s service.Service) error { return s.Uninstall(a.ctx) }),
		do("status", "Say whether the service is installed, and runs", func(service.Service) error { return nil }),
	)
}

func (a *app) installService(s service.Service) error {
	if a.elsewhere() {
		return loop.Forbidden("the service is for this user's own server, and RONDO_SERVER names another")
	}
	h, err := home.Find()
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if err = s.Install(a.ctx, program, h.Log()); err == nil && runtime.GOOS == "linux" {
		a.err.prose("", "It stops when you log out, unless you run `loginctl enable-linger`.")
	}
	return err
}

func (a *app) serviceStatus(s service.Status) {
	switch {
	case !s.Installed:
		a.out.line(plain.of("Not installed."))
	case s.Running:
		a.out.line(plain.f("Installed at %s, and running.", s.Path))
	default:
		a.out.line(plain.f("Installed at %s, and not running.", s.Path))
	}
}

func (a *app) prune() *cobra.Command {
	var in engine.Pruning
	cmd := a.command("prune", "Remove what finished loops no longer need, and show the disk in use", "rondo prune --dry-run\nrondo prune --older-than 7d", func([]string) error {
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
			if len(p.Loops) == 0 && p.Freed == 0 {
				a.out.line(plain.of("Nothing is old enough to remove."))
			} else {
				a.out.line(plain.f("%s %s.", verb, size(p.Freed)), dim.f("  %s", loop.List(p.Loops)))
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
and branch stay. The server does the same each day, by "retention" in config.yaml.`
	cmd.Flags().Func("older-than", "only of loops that finished at least `DURATION` ago (default: the retention, 30d)", func(text string) error {
		return in.OlderThan.UnmarshalText([]byte(text))
	})
	cmd.Flags().BoolVar(&in.All, "all", false, "of every finished loop")
	cmd.Flags().BoolVar(&in.DryRun, "dry-run", false, "only say what would be removed")
	return cmd
}

func size(bytes int64) string {
	n := float64(bytes)
	for _, unit := range []string{"kB", "MB"} {
		if n /= 1000; n < 1000 {
			return fmt.Sprintf("%.1f %s", n, unit)
		}
	}
	return fmt.Sprintf("%.1f GB", n/1000)
}
