package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/proc"
)

// Launch starts a command whose Args, Dir and Env are filled in. It is where
// the caller adds its sandbox. The session stops the process when it closes.
type Launch func(proc.Command) (*proc.Process, error)

// Unconfined is the Launch that adds no sandbox.
func Unconfined(c proc.Command) (*proc.Process, error) { return proc.Start(context.Background(), c) }

// Setenv returns a copy of env with the NAME=value pairs set.
func Setenv(env []string, pairs ...string) []string {
	env = slices.Clone(env)
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		env = slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		env = append(env, pair)
	}
	return env
}
