package agent

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/proc"
)

// Launch starts a command whose Args, Dir and Env are filled in. It is where
// the caller adds its sandbox. The session stops the process when it closes.
type Launch func(proc.Command) (*proc.Process, error)

// Unconfined is the Launch with no sandbox.
func Unconfined(c proc.Command) (*proc.Process, error) { return proc.Start(context.Background(), c) }

// Getenv returns a variable's value in env, where the last one wins.
func Getenv(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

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

// LookPath finds a program on the PATH of env, and returns "" if it is not
// there. Relative entries are skipped: they would lead into the workspace.
func LookPath(env []string, name string) string {
	for _, dir := range filepath.SplitList(Getenv(env, "PATH")) {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		if err == nil && filepath.IsAbs(dir) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}
