package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
	"github.com/rondo/rondo/internal/view"
)

// exitCode ends a command that has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return "exit " + strconv.Itoa(int(c)) }

const exitInterrupted = 130

// exit is the one place where errors become messages and exit codes.
func (a *app) exit(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if a.ctx.Err() != nil {
		return exitInterrupted
	}
	refusal, ok := errors.AsType[*fault.Error](err)
	if !ok {
		refusal = &fault.Error{Cause: err.Error()}
	}
	a.complain(err)
	if a.json && !a.printed {
		worded := refusal.Worded(a.wording)
		worded.Field = refusal.Field // Programs match on the key.
		_ = a.printJSON(map[string]*fault.Error{"error": worded})
	}
	if a.running == nil {
		return loop.ExitUsage
	}
	return codeOf(refusal)
}

func (a *app) complain(err error) {
	message := view.WithCommands(fault.Message(err, a.wording), fault.NextAfter(err))
	fmt.Fprintln(os.Stderr, "rondo:", strings.TrimSpace(transcript.Safe(message)))
}

func codeOf(refusal *fault.Error) int {
	switch refusal.Fault {
	case fault.KindInvalid, fault.KindNotFound:
		return loop.ExitUsage
	case fault.KindWaiting:
		return loop.ExitWaiting
	default:
		return loop.ExitError
	}
}
