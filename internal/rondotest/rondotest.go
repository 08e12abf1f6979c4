// Package rondotest gives tests the real binary, and a world to run it in that
// shares nothing with the person who runs them: no variable, no git config, no
// state, and none of their agents.
package rondotest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/agent/registry"
)

// bin holds rondo and links to the system's programs.
var bin string

// Main builds the binary and runs the tests. Call it from TestMain.
func Main(m *testing.M) {
	cleanUp, err := Build()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	cleanUp()
	os.Exit(code)
}

const builtVar = "RONDO_TEST_BUILT"

// Built is the variable that spares a test which runs itself again a second build.
func Built() string { return builtVar + "=" + bin }

// Build builds the binary, for a program that is not a test.
func Build() (cleanUp func(), err error) {
	bin = os.Getenv(builtVar)
	if bin != "" {
		return func() {}, nil
	}
	bin, err = os.MkdirTemp("", "rondo-bin-")
	if err != nil {
		return nil, err
	}
	if out, err := exec.Command("go", "build", "-o", Binary(), "github.com/rondo/rondo").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build rondo: %w\n%s", err, out)
	}
	return func() { _ = os.RemoveAll(bin) }, errors.Join(os.Chmod(bin, 0o755), linkPrograms())
}

// linkPrograms makes a PATH on which no agent and no desktop can be found.
func linkPrograms() error {
	unwanted := map[string]bool{
		"gh": true, "notify-send": true, "osascript": true, "systemctl": true, "launchctl": true, "xdg-open": true, "open": true,
		"systemd-inhibit": true, "caffeinate": true,
	}
	for _, name := range registry.Names() {
		unwanted[name] = true
	}
	var programs []string
	for _, name := range []string{"git", "go", "bash", "node", "npm"} {
		if path, err := exec.LookPath(name); err == nil {
			programs = append(programs, path)
		}
	}
	// RONDO_TEST_PROGRAMS lists, as PATH does, folders of tools that the system lacks.
	dirs := append([]string{"/usr/bin", "/bin"}, filepath.SplitList(os.Getenv("RONDO_TEST_PROGRAMS"))...)
	// Rust's own programs, since those of rustup need the person's home.
	if root, err := exec.Command("rustc", "--print", "sysroot").Output(); err == nil {
		dirs = append(dirs, filepath.Join(strings.TrimSpace(string(root)), "bin"))
	}
	for _, dir := range dirs {
		found, _ := filepath.Glob(filepath.Join(dir, "*"))
		programs = append(programs, found...)
	}
	for _, path := range programs {
		if name := filepath.Base(path); !unwanted[name] {
			if err := os.Symlink(path, filepath.Join(bin, name)); err != nil && !errors.Is(err, os.ErrExist) {
				return err
			}
		}
	}
	return nil
}

// Binary is the path of rondo.
func Binary() string { return filepath.Join(bin, "rondo") }
