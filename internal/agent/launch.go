package agent

import (
	"context"

	"github.com/rondo/rondo/internal/proc"
)

// Launch starts a command whose Args, Dir and Env are filled in. It is where
// the caller adds its sandbox. The session stops the process when it closes.
type Launch func(proc.Command) (*proc.Process, error)

// Unconfined is the Launch that adds no sandbox.
func Unconfined(c proc.Command) (*proc.Process, error) { return proc.Start(context.Background(), c) }
