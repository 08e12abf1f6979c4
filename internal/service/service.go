// Package service keeps the server running through the system's own manager: a
// systemd user unit, or a launchd agent. It knows how to start "rondo serve",
// and nothing of what that does.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/proc"
)

// The manager may wait for a server that is saving its steps.
const timeLimit = 2 * time.Minute

// Service is the user's one Rondo service.
type Service struct {
	env     []string
	manager manager
}

// manager is what differs between systemd and launchd.
type manager struct {
	path   string
	render func(program, log string, vars []variable) (string, error)
	// start must be safe to repeat; query succeeds while the manager has the
	// service, and then prints running if it runs.
	start       [][]string
	stop, query []string
	running     string
	// reload says that a changed file counts only after a stop.
	reload bool
}

type variable struct{ name, value string }

// Status is the state of the service.
type Status struct {
	Installed bool   `json:"installed"`
	Running   bool   `json:"running"`
	Path      string `json:"path"`
}

// New returns the service of the user whose environment is env.
func New(env []string) (Service, error) { return newOn(runtime.GOOS, env) }

func newOn(system string, env []string) (Service, error) {
	home := proc.Getenv(env, "HOME")
	switch {
	case home == "":
		return Service{}, fault.Refused("HOME is not set, so there is no place for a user's service")
	case system == "darwin":
		return Service{env, launchd(home)}, nil
	default:
		return Service{env, systemd(cmp.Or(proc.Getenv(env, "XDG_CONFIG_HOME"), filepath.Join(home, ".config")))}, nil
	}
}

// Install makes the system run "program serve" now and at each login. Under
// launchd the server's output goes to the file log; systemd has its journal.
// If the manager refuses, the service is put back as it was.
func (s Service) Install(ctx context.Context, program, log string) error {
	m := s.manager
	vars, err := s.variables()
	if err != nil {
		return err
	}
	text, err := m.render(program, log, vars)
	if err != nil {
		return err
	}
	before, readErr := os.ReadFile(m.path)
	wasRunning := readErr == nil && s.running(ctx)
	if string(before) == text && m.reload && wasRunning {
		return nil // reloading would interrupt its steps for nothing
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(log), 0o700), os.MkdirAll(filepath.Dir(m.path), 0o755)); err != nil {
		return err
	}
	if err := os.WriteFile(m.path, []byte(text), 0o644); err != nil {
		return err
	}
	err = s.start(ctx)
	if err == nil {
		return nil
	}
	err = fmt.Errorf(`%w; without a service manager, keep "rondo serve" running another way`, err)
	if readErr != nil {
		return errors.Join(err, os.Remove(m.path))
	}
	if undoErr := os.WriteFile(m.path, before, 0o644); undoErr != nil || !wasRunning {
		return errors.Join(err, undoErr)
	}
	// A Ctrl+C between the stop and the start must not leave it stopped either.
	if undoErr := s.start(context.WithoutCancel(ctx)); undoErr != nil {
		return errors.Join(err, fmt.Errorf("start the service as it was before: %w", undoErr))
	}
	return err
}

// start has the manager run what the service's file now says.
func (s Service) start(ctx context.Context) error {
	if s.manager.reload {
		_, _ = s.run(ctx, s.manager.stop) // fails if it was not loaded
		if err := s.awaitUnloaded(ctx); err != nil {
			return err
		}
	}
	for _, args := range s.manager.start {
		if _, err := s.run(ctx, args); err != nil {
			return err
		}
	}
	return nil
}

// awaitUnloaded waits until launchd has forgotten the service. "launchctl bootout" returns
// while the server is still saving its steps, and a bootstrap fails until it has exited.
func (s Service) awaitUnloaded(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		if _, err := s.run(ctx, s.manager.query); err != nil && ctx.Err() == nil {
			return nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("wait for the old service to stop: %w", context.Cause(ctx))
		}
	}
}

// variables are those that decide where Rondo finds its state and its agents.
// No others are written, since they may be secret.
func (s Service) variables() ([]variable, error) {
	var vars []variable
	for _, name := range []string{"PATH", "RONDO_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		value := proc.Getenv(s.env, name)
		if value == "" {
			continue
		}
		if name != "PATH" {
			var err error
			value, err = filepath.Abs(value)
			if err != nil {
				return nil, err
			}
		}
		vars = append(vars, variable{name, value})
	}
	return vars, nil
}

// Uninstall stops the service and removes it. It can be repeated.
func (s Service) Uninstall(ctx context.Context) error {
	if status, err := s.Status(ctx); err != nil || !status.Installed {
		return err
	}
	if _, err := s.run(ctx, s.manager.stop); err != nil && s.running(ctx) {
		return err
	}
	return os.Remove(s.manager.path)
}

// Status says whether the service is installed, and whether it runs.
func (s Service) Status(ctx context.Context) (Status, error) {
	status := Status{Path: s.manager.path}
	if _, err := os.Stat(status.Path); errors.Is(err, fs.ErrNotExist) {
		return status, nil
	} else if err != nil {
		return status, err
	}
	status.Installed, status.Running = true, s.running(ctx)
	return status, nil
}

func (s Service) running(ctx context.Context) bool {
	out, err := s.run(ctx, s.manager.query)
	return err == nil && strings.Contains(out, s.manager.running)
}

func (s Service) run(ctx context.Context, args []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	program, err := proc.LookPath(args[0], s.env)
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, program, args[1:]...)
	cmd.Env, cmd.WaitDelay = s.env, time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", strings.Join(args, " "), err, strings.TrimSpace(string(out)))
	}
	return string(out), nil
}
