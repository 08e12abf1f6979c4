// Package rondotest gives tests the real binary, and a world to run it in that
// shares nothing with the person who runs them: no variable, no git config, no
// state, and none of their agents.
package rondotest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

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
	if bin = os.Getenv(builtVar); bin != "" {
		return func() {}, nil
	}
	if bin, err = os.MkdirTemp("", "rondo-bin-"); err != nil {
		return nil, err
	}
	if out, err := exec.Command("go", "build", "-o", Binary(), "github.com/rondo/rondo").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build rondo: %w\n%s", err, out)
	}
	return func() { _ = os.RemoveAll(bin) }, errors.Join(os.Chmod(bin, 0o755), linkPrograms())
}

// linkPrograms makes a PATH on which no agent and no desktop can be found.
func linkPrograms() error {
	unwanted := map[string]bool{"gh": true, "notify-send": true, "osascript": true, "systemctl": true, "launchctl": true, "xdg-open": true, "open": true}
	for _, name := range registry.Names() {
		unwanted[name] = true
	}
	var programs []string
	for _, name := range []string{"git", "go", "bash", "node", "npm"} {
		if path, err := exec.LookPath(name); err == nil {
			programs = append(programs, path)
		}
	}
	dirs := []string{"/usr/bin", "/bin"}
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
		os.WriteFile(filepath.Join(user, ".gitconfig"), []byte("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"), 0o644),
	)
}

// Command prepares a program to run in the project. It is looked up on the world's PATH.
func (w *World) Command(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = filepath.Join(bin, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.Project, w.Env, 5*time.Second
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
	if log, _ := os.ReadFile(filepath.Join(w.Home, "server.log")); bytes.Contains(log, []byte("DATA RACE")) || bytes.Contains(log, []byte("panic")) {
		return fmt.Errorf("the server logged:\n%s", log)
	}
	return nil
}

// Desk is a World in the hands of a test, which any surprise fails.
type Desk struct {
	*World
	T testing.TB
}

// New returns a world whose project has one commit, of the given files.
func New(t testing.TB, files map[string]string) Desk {
	t.Helper()
	w, err := At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	d := Desk{w, t}
	t.Cleanup(func() {
		if err := w.Close(); err != nil {
			t.Error(err)
		}
		if log, _ := os.ReadFile(filepath.Join(w.Home, "server.log")); t.Failed() && len(log) > 0 {
			t.Logf("server.log:\n%s", log)
		}
	})
	for name, content := range files {
		d.Write(filepath.Join("project", name), content)
	}
	d.Sh("git init -q && git add -A && git commit -q --allow-empty -m first")
	return d
}

// Write writes a file under Root, and returns its path. One that starts with "#!" is a program.
func (d Desk) Write(name, content string) string {
	d.T.Helper()
	path, mode := filepath.Join(d.Root, name), os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), mode)); err != nil {
		d.T.Fatal(err)
	}
	return path
}

// Sh runs a shell line in the project, and returns its output.
func (d Desk) Sh(line string) string {
	d.T.Helper()
	return d.run(0, d.Command("bash", "-c", line))
}

// Rondo runs a command that must exit with a given code, and returns its stdout.
func (d Desk) Rondo(code int, args ...string) string {
	d.T.Helper()
	return d.run(code, d.Command("rondo", args...))
}

// JSON is Rondo with --json, decoded into out.
func (d Desk) JSON(out any, code int, args ...string) {
	d.T.Helper()
	text := d.Rondo(code, append(args, "--json")...)
	if err := json.Unmarshal([]byte(text), out); err != nil {
		d.T.Fatalf("rondo %q: %v in %q", args, err, text)
	}
}

func (d Desk) run(code int, cmd *exec.Cmd) string {
	d.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		d.T.Fatalf("%q: %v, want exit %d\n%s%s", cmd.Args, err, code, &stderr, &stdout)
	}
	return strings.TrimSuffix(stdout.String(), "\n")
}

// Patience is how long Eventually waits. It is long, since only a failing test pays it.
const Patience = 2 * time.Minute

// Eventually polls for something that another process brings about, and
// reports whether it came.
func Eventually(done func() bool) bool {
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if done() {
			return true
		}
	}
	return false
}
