package cli

import (
	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/server"
	"github.com/rondo/rondo/internal/text"
)

func (a *app) serve() *cobra.Command {
	var (
		listen, cert, key, public string
		auto                      bool
	)
	cmd := a.command("serve", "Run the server in the foreground", "rondo serve\nrondo serve --listen 127.0.0.1:7433", func([]string) error {
		h, err := home.Find()
		if err != nil {
			return err
		}
		if auto {
			return server.ServeSpawned(a.ctx, h)
		}
		if _, old, err := server.Find(a.ctx, h); err == nil && old.Running && !old.Foreground && !old.Working {
			if err := server.Stop(a.ctx, h); err != nil {
				return err
			}
		}
		return server.Serve(a.ctx, server.Options{Home: h, Foreground: true, Listen: listen, CertFile: cert, KeyFile: key, URL: public,
			Ready: func() {
				a.tell("Serving %s on %s", h.Dir, text.Facts(h.Socket(), listen))
			}})
	})
	cmd.Long = `Any command starts a server when it needs one, and that server exits when it is
idle. This one stays up, and resumes loops that a crash interrupted.`
	cmd.Flags().StringVar(&listen, "listen", "", "also serve on the TCP `ADDRESS`")
	cmd.Flags().StringVar(&cert, "tls-cert", "", "serve --listen over TLS, with the certificate in `FILE`")
	cmd.Flags().StringVar(&key, "tls-key", "", "the `FILE` with that certificate's private key")
	cmd.Flags().StringVar(&public, "url", "", "the `URL` at which browsers reach this server, if a proxy or a name is in between")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.Flags().BoolVar(&auto, "auto", false, "")
	_ = cmd.Flags().MarkHidden("auto")
	return cmd
}

func (a *app) server() *cobra.Command {
	status := a.command("status", "Say whether the server runs, without starting one", "rondo server status", func([]string) error {
		s, err := a.serverStatus()
		if err != nil {
			return err
		}
		return a.print(s, func() {
			if s.Running {
				a.out.line(plain.f("Running as pid %d, version %s.", s.PID, s.Version))
			} else {
				a.out.line(plain.of("Not running."))
			}
		})
	})
	stop := a.command("stop", "Save all running work, and stop the server", "rondo server stop", func([]string) error {
		if elsewhere() {
			_, err := call(a, api.ServerStop, api.None{})
			return err
		}
		h, err := home.Find()
		if err == nil {
			err = server.Stop(a.ctx, h)
		}
		if err != nil {
			return err
		}
		return a.print(api.Status{}, func() { a.out.line(plain.of("Stopped.")) })
	})
	return family("server", "Look at or stop the server", status, stop)
}

func (a *app) serverStatus() (api.Status, error) {
	if elsewhere() {
		return call(a, api.ServerStatus, api.None{})
	}
	h, err := home.Find()
	if err != nil {
		return api.Status{}, err
	}
	_, status, err := server.Find(a.ctx, h)
	return status, err
}
