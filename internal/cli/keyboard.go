package cli

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// ownsTerminal reports whether this process leads the foreground job of the terminal on stdin, as a command typed at a prompt does.
// A command in a script does not, since it is part of the script's job.
func ownsTerminal() bool {
	leader, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	return err == nil && leader == os.Getpid()
}

// typedAhead reports whether any key waits to be read. A terminal reveals a line that has no Enter yet only in raw mode.
func typedAhead() bool {
	if hasInput() {
		return true
	}
	before, err := term.MakeRaw(unix.Stdin)
	if err != nil {
		return true
	}
	typed := hasInput()
	return term.Restore(unix.Stdin, before) != nil || typed
}

// hasInput reports whether stdin can be read at once. It uses select, since poll does not work with terminals on macOS.
func hasInput() bool {
	for {
		var stdin unix.FdSet
		stdin.Set(unix.Stdin)
		n, err := unix.Select(unix.Stdin+1, &stdin, nil, nil, &unix.Timeval{})
		if !errors.Is(err, unix.EINTR) {
			return err != nil || n > 0
		}
	}
}

var errNoAnswer = errors.New("no answer")

// readLineWithin reads one line from the terminal. It reads only what has arrived, so that no read is left waiting to take what
// is typed later for the shell.
func readLineWithin(ctx context.Context, wait time.Duration) (string, error) {
	const pace = 20 * time.Millisecond
	for deadline := time.Now().Add(wait); time.Now().Before(deadline) && ctx.Err() == nil && ownsTerminal(); time.Sleep(pace) {
		if hasInput() && ownsTerminal() {
			line := make([]byte, 4096) // The longest that a terminal holds.
			n, _ := os.Stdin.Read(line)
			if text, whole := strings.CutSuffix(string(line[:n]), "\n"); whole {
				return strings.TrimSpace(text), nil
			}
			break
		}
	}
	return "", errNoAnswer
}
