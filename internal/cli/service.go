package cli

import (
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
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
	return family("service", "Start the server at each login, so that no run is missed",
		do("install", "Start the server now and at each login", a.installService),
		do("uninstall", "Stop the service, and remove it", func(s service.Service) error { return s.Uninstall(a.ctx) }),
		do("status", "Say whether the service is installed, and runs", func(service.Service) error { return nil }),
	)
}

func (a *app) installService(s service.Service) error {
	if elsewhere() {
		return fault.Forbidden("the service is for this user's own server, and RONDO_SERVER names another")
	}
	h, err := home.Find()
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	err = s.Install(a.ctx, program, h.Log())
	if err == nil && runtime.GOOS == "linux" {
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
