package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/token"
	"github.com/rondo/rondo/internal/version"
)

// stopTimeout is long enough for a server that is saving its steps before it exits.
const stopTimeout = time.Minute

// Find returns the user's server. Its status says whether it runs.
func Find(ctx context.Context, h home.Home) (*api.Client, api.Status, error) {
	key, err := token.Read(h.Token())
	if err == nil {
		err = ownDir(filepath.Dir(h.Socket()), os.Lstat)
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && key == "" {
		return nil, api.Status{}, nil
	}
	if err != nil {
		return nil, api.Status{}, fmt.Errorf("reach the server: %w", err)
	}
	client := api.NewClient(address(h), string(key))
	status, err := api.ServerStatus.Call(ctx, client, api.None{})
	if errors.Is(err, api.ErrUnreachable) && ctx.Err() == nil {
		return nil, api.Status{}, nil
	}
	return client, status, err
}

// Connect returns the user's server, which it starts if none runs, and
// replaces if it is older than this binary and has no running work.
func Connect(ctx context.Context, h home.Home) (*api.Client, api.Status, error) {
	for deadline := time.Now().Add(stopTimeout); time.Now().Before(deadline); {
		client, status, err := Find(ctx, h)
		switch {
		case err != nil:
		case !status.Running:
			err = spawn(h)
		case status.Before(version.Current()) && !status.Working && !status.Foreground:
			err = Stop(ctx, h)
		default:
			return client, status, nil
		}
		if err != nil {
			return nil, status, err
		}
	}
	return nil, api.Status{}, fmt.Errorf("the server holds its lock but does not answer; see %s", h.Log())
}

// Stop stops the server, if one runs, and waits until it has saved its work and gone.
func Stop(ctx context.Context, h home.Home) error {
	client, status, err := Find(ctx, h)
	if err != nil || !status.Running {
		return err
	}
	if _, err := api.ServerStop.Call(ctx, client, api.None{}); err != nil && !errors.Is(err, api.ErrUnreachable) {
		return err
	}
	for deadline := time.Now().Add(stopTimeout); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if !locked(h) {
			return nil
		}
		if _, now, err := Find(ctx, h); err != nil || now.Running && now.PID != status.PID {
			return err // Another command has started the next one.
		}
	}
	return fmt.Errorf("the server (pid %d) has not stopped after %s; see %s", status.PID, stopTimeout, h.Log())
}

func locked(h home.Home) bool {
	lock := flock.New(h.Lock(), flock.SetPermissions(0o600))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// maxLog is the size at which an auto-started server's log starts again.
const maxLog = 1 << 20

// spawn starts a server that outlives this command, and waits until it is
// ready or has lost the race to another.
func spawn(h home.Home) error {
	if err := privateDir(h.Dir); err != nil {
		return err
	}
	if locked(h) {
		time.Sleep(5 * time.Millisecond) // One is starting, or stopping.
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if info, err := os.Stat(h.Log()); err == nil && info.Size() > maxLog {
		_ = os.Truncate(h.Log(), 0)
	}
	log, err := os.OpenFile(h.Log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(self, "serve", "--auto")
	cmd.Dir = "/"
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Env = os.Environ()
	if os.Getenv("RONDO_HOME") != "" {
		cmd.Env = append(cmd.Env, "RONDO_HOME="+h.Dir)
	}
	report, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start the server: %w", err)
	}
	said, err := io.ReadAll(report)
	go func() { _ = cmd.Wait() }()
	switch {
	case err != nil || string(said) == readyWord:
		return err
	case len(said) == 0:
		return fmt.Errorf("the server died as it started; see %s", h.Log())
	}
	return errors.New(string(said))
}

const readyWord = "ready"

// ServeSpawned is the other end of spawn: it serves, and reports on stdout that
// a server is ready, or why none can be.
func ServeSpawned(ctx context.Context, h home.Home) error {
	report := func(text string) {
		_, _ = os.Stdout.WriteString(text)
		_ = os.Stdout.Close()
	}
	err := Serve(ctx, Options{Home: h, Ready: func() { report(readyWord) }})
	if errors.Is(err, ErrRunning) {
		report(readyWord)
		return nil
	}
	if err != nil {
		report(err.Error())
	}
	return err
}
