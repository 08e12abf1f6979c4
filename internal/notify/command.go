package notify

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/proc"
)

// errNoDesktop sets a server apart from a broken desktop, since desktop notices are on by default.
var errNoDesktop = errors.New("there is no desktop here")

func showOnDesktop(ctx context.Context, env []string, n Notice) error {
	err := run(ctx, env, desktopCommand(runtime.GOOS, n))
	if err != nil && runtime.GOOS != "darwin" && proc.Getenv(env, "DISPLAY")+proc.Getenv(env, "WAYLAND_DISPLAY") == "" {
		return fmt.Errorf("%w: %w", errNoDesktop, err)
	}
	return err
}

// desktopCommand passes the notice as arguments, never as part of a script.
func desktopCommand(system string, n Notice) []string {
	if system == "darwin" {
		return []string{"osascript",
			"-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run",
			"--", n.Title, n.Text}
	}
	// notify-send reads backslash escapes in the body.
	return []string{"notify-send", "--app-name=Rondo", "--", n.Title, strings.ReplaceAll(escapeMarkup(n.Text), `\`, `\\`)}
}

func runHook(ctx context.Context, line string, env []string, n Notice) error {
	return run(ctx, slices.Concat(env, []string{
		"RONDO_NOTICE_LOOP=" + n.Loop,
		"RONDO_NOTICE_PROJECT=" + n.Project,
		"RONDO_NOTICE_KIND=" + n.Kind,
		"RONDO_NOTICE_TITLE=" + n.Title,
		"RONDO_NOTICE_TEXT=" + n.Text,
	}), []string{"bash", "-o", "pipefail", "-c", line})
}

func run(ctx context.Context, env, args []string) error {
	var out head
	exit, err := proc.Run(ctx, proc.Command{Args: args, Dir: "/", Env: env}, &out)
	switch {
	case err != nil:
		return err
	case exit.Stopped:
		return fmt.Errorf("it took too long: %w", ctx.Err())
	case exit.Code != 0:
		return fmt.Errorf("%s: %s", exit, oneLine(string(out)))
	default:
		return nil
	}
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxText-len(*h))]...)
	return len(p), nil
}
