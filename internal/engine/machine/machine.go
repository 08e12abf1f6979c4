// Package machine is what the server has on its own machine: its folders, its
// store, its settings and its environment. The engine, the steps and the
// operations all work with these. It knows nothing of which loops exist.
package machine

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/destination"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/step"
	"github.com/rondo/rondo/internal/store"
	"github.com/rondo/rondo/internal/token"
)

// Machine is set up once, and never changes.
type Machine struct {
	Home   home.Home
	Store  *store.Store
	Config *config.File
	// Workspaces holds this machine's trees, wherever steps run.
	Workspaces *step.Local
	Key        token.Key
	// Env is the server's environment, for loops that no caller has given theirs.
	Env []string
}

// Settings returns the config for work that has no caller to refuse. While the
// file is wrong, the last good settings hold.
func (m *Machine) Settings() config.Config {
	c, _ := m.Config.Current()
	return c
}

// Environment returns what a loop's commands run with: the environment of the
// caller who started it, or else the server's, with the loop's own PATH and the
// env_file.
func (m *Machine) Environment(l loop.Loop, callerEnv []string) ([]string, error) {
	if callerEnv != nil {
		return callerEnv, nil
	}
	extra, err := m.Settings().Env()
	if l.Path != "" {
		extra = append([]string{"PATH=" + l.Path}, extra...)
	}
	return slices.Concat(m.Env, extra), err
}

// Masker hides the secrets of a loop's environment, of its run's destination if
// it has one, and of a caller's environment.
func (m *Machine) Masker(l loop.Loop, d *destination.Destination, callerEnv []string) secret.Masker {
	env, _ := m.Environment(l, nil)
	if d != nil {
		env = slices.Concat(env, d.Vars)
	}
	return secret.New(slices.Concat(env, callerEnv), string(m.Key))
}

// Agent finds an agent by any name that a person can give it.
func (m *Machine) Agent(name string) (registry.Agent, error) {
	command, err := m.Settings().Command(name)
	if err != nil {
		return registry.Agent{}, err
	}
	return registry.Find(command)
}

// PoolOf returns the pool that keeps a stored loop, and any made from it, where
// it is. A loop that names no pool was made before Temporal was set up.
func (m *Machine) PoolOf(stored spec.Spec) string {
	if stored.Pool == "" && m.Settings().Temporal.Address != "" {
		return loop.LocalPool
	}
	return stored.Pool
}

// LogPath is the file that holds a step's transcript.
func (m *Machine) LogPath(loopID, stepID string) string {
	return filepath.Join(m.Home.Logs(loopID), stepID+".jsonl")
}

// Providers returns the providers of destinations, with a loop's environment.
// They are usable even with an error, which says that the env_file is missing from it.
func (m *Machine) Providers(l loop.Loop) (destination.Providers, error) {
	env, err := m.Environment(l, nil)
	return destination.New(m.Settings().Destinations, env, m.Home.Fences()), err
}

// RemoveDestinations removes those that a loop's runs have made, and returns the ones that are left.
// The error names only those known to exist. Only the provider's own time limit cuts it short.
func (m *Machine) RemoveDestinations(ctx context.Context, l loop.Loop) (left []loop.Made, err error) {
	if l.Scheduled == nil {
		return nil, nil
	}
	providers, _ := m.Providers(l) // A broken env_file is no reason not to try.
	ctx = context.WithoutCancel(ctx)
	for _, d := range l.Scheduled.Made {
		if d.Spared {
			left = append(left, d)
			continue
		}
		failure := providers.Remove(ctx, d.Provider, d.Name)
		if failure == nil {
			continue
		}
		d, keep := d.NotRemoved(!d.Confirmed() && providers.Lists(ctx, d.Provider, d.Name))
		if keep {
			left = append(left, d)
		}
		if keep && d.Confirmed() {
			err = errors.Join(err, failure)
		}
	}
	return left, err
}
