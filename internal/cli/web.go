package cli

import (
	"fmt"
	"html"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/home"
)

func (a *app) web() *cobra.Command {
	cmd := a.command("web", "Open the web app", "rondo web\nrondo web --json", func([]string) error {
		link, err := call(a, api.SignIn, api.SignInRequest{Dir: a.folder()})
		if err != nil {
			return err
		}
		// A server on another machine does not know by what name we reach it.
		if u, err := url.Parse(link.URL); err == nil && !a.client.Local() {
			link.URL = strings.TrimSuffix(os.Getenv("RONDO_SERVER"), "/") + u.RequestURI()
		}
		return a.print(link, func() {
			if openBrowser(link.URL) == nil {
				a.tell("Opening your browser. If nothing appears, use this link within five minutes; it works once.")
			} else {
				a.tell("Open this link within five minutes; it works once.")
			}
			a.out.line(plain.of(link.URL))
		})
	})
	cmd.Long = `Prints a one-time sign-in link, and opens it in your browser. With --json it
opens nothing.`
	return cmd
}

// openBrowser hands the link over in a private file. On a command line any
// agent could read it from the list of processes, and use it first.
func openBrowser(link string) error {
	h, err := home.Find()
	if err != nil {
		return err
	}
	page := fmt.Sprintf(`<!doctype html><meta http-equiv="refresh" content="0;url=%s"><title>Rondo</title>`, html.EscapeString(link))
	if err := os.WriteFile(h.SignInPage(), []byte(page), 0o600); err != nil {
		return err
	}
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	cmd := exec.Command(opener, h.SignInPage())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}
