package journeys

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rondo/rondo/internal/pool/temporaltest"
	"github.com/rondo/rondo/internal/rondotest"
)

// The rules must not care where a step runs, so these scripts also run with every step on a worker.
var onAPool = []string{
	"hidden", "judge", "keep_green", "landing", "lockfile", "number", "pipeline", "prepare", "recheck", "roster",
	"test_changes", "daily_budget", "asked_round", "accounts_lent", "local_files", "outage", "fallback",
	"siblings",
	"kept_install",
	"warm_go",
	"follow_fork",
	"run_approve",
}

func TestScriptsOnAPool(t *testing.T) {
	temporal := temporaltest.Start(t)
	var files []string
	for _, name := range onAPool {
		files = append(files, filepath.Join("testdata", name+".txtar"))
	}
	testscript.Run(t, testscript.Params{Files: files, Cmds: commands, Setup: func(env *testscript.Env) error {
		if err := setUp(env); err != nil {
			return err
		}
		address := temporaltest.FreeAddress(t)
		_, err := keepRunning(env, "state", temporal.Config(), "Serving", nil, "serve", "--listen", address)
		if err != nil {
			return err
		}
		worker := []string{"worker"}
		if strings.HasSuffix(env.WorkDir, "asked_round") {
			worker = append(worker, "--slots", "1") // The build holds it while it waits for the round.
		}
		said, err := keepRunning(env, "worker", temporal.Config(), "takes steps", []string{"RONDO_SERVER=http://" + address}, worker...)
		env.Defer(func() {
			if !strings.Contains(said(), ": finished") {
				env.T().Fatal("the worker ran no step:\n" + said())
			}
		})
		return err
	}})
}

// keepRunning runs rondo with a home of its own until the script ends, and returns once it has said that it is ready.
func keepRunning(env *testscript.Env, home, config, ready string, vars []string, args ...string) (said func() string, err error) {
	home = filepath.Join(env.WorkDir, home)
	said = func() string {
		text, _ := os.ReadFile(home + ".log")
		return string(text)
	}
	log, err := os.Create(home + ".log")
	err = errors.Join(err, os.MkdirAll(home, 0o700), os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600))
	if err != nil {
		return said, err
	}
	defer log.Close()
	world := rondotest.World{Project: env.WorkDir, Env: slices.Concat(env.Vars, vars, []string{"RONDO_HOME=" + home})}
	cmd := world.Command("rondo", args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return said, err
	}
	env.Defer(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	if !rondotest.Eventually(func() bool { return strings.Contains(said(), ready) }) {
		return said, errors.New(said())
	}
	return said, nil
}
