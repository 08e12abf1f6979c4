package rondotest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// World is one person's machine, kept in a folder.
type World struct {
	// Root holds it all. Project is where commands run, and Home is RONDO_HOME.
	Root, Project, Home string
	Env                 []string
	user                *syscall.Credential
}

// At lays out a world in a folder. Programs in its bin folder come first on the PATH.
func At(root string) (*World, error) {
	w := &World{Root: root, Project: filepath.Join(root, "project"), Home: filepath.Join(root, "state")}
	user := filepath.Join(root, "home")
	w.Env = []string{
		"PATH=" + filepath.Join(root, "bin") + ":" + bin, "HOME=" + user, "RONDO_HOME=" + w.Home,
		"LANG=C.UTF-8", "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1", "GOTOOLCHAIN=local", "GOPROXY=off", "GORACE=atexit_sleep_ms=0",
	}
	return w, errors.Join(
		os.MkdirAll(w.Project, 0o755), os.MkdirAll(w.Home, 0o700), os.MkdirAll(user, 0o755), os.MkdirAll(filepath.Join(root, "out"), 0o755),
		os.WriteFile(filepath.Join(user, ".gitconfig"),
			[]byte("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"), 0o644),
	)
}

// Command prepares a program to run in the project. It is looked up on the world's PATH.
func (w *World) Command(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = filepath.Join(bin, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = w.Project
	cmd.Env = w.Env
	cmd.WaitDelay = 5 * time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: w.user}
	return cmd
}

// Close stops the world's server, and reports what it logged if that is a data
// race or a panic. GOFLAGS=-race builds the binary to look for the former.
func (w *World) Close() error {
	cmd := w.Command("rondo", "server", "stop")
	cmd.Dir = "/"
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("stop the server: %w\n%s", err, out)
	}
	log, _ := os.ReadFile(filepath.Join(w.Home, "server.log"))
	if bytes.Contains(log, []byte("DATA RACE")) || bytes.Contains(log, []byte("panic")) {
		return fmt.Errorf("the server logged:\n%s", log)
	}
	return nil
}
