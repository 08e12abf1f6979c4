package rondotest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/machinetest"
)

// Fixture is a World with helpers that fail the test on any unexpected result.
type Fixture struct {
	*World
	T testing.TB
}

// New returns a world whose project has one commit, of the given files.
func New(t testing.TB, files map[string]string) Fixture {
	t.Helper()
	machinetest.Sandbox(t)
	w, err := At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := Fixture{w, t}
	t.Cleanup(func() {
		if err := w.Close(); err != nil {
			t.Error(err)
		}
		if log, _ := os.ReadFile(filepath.Join(w.Home, "server.log")); t.Failed() && len(log) > 0 {
			t.Logf("server.log:\n%s", log)
		}
	})
	for name, content := range files {
		f.Write(filepath.Join("project", name), content)
	}
	f.Sh("git init -q && git add -A && git commit -q --allow-empty -m first")
	return f
}

// Write writes a file under Root, and returns its path. One that starts with "#!" is a program.
func (f Fixture) Write(name, content string) string {
	f.T.Helper()
	gittest.At(f.T, f.Root).Write(gittest.Files{name: content})
	return filepath.Join(f.Root, name)
}

// Sh runs a shell line in the project, and returns its output.
func (f Fixture) Sh(line string) string {
	f.T.Helper()
	return f.run(0, f.Command("bash", "-c", line))
}

// Rondo runs a command that must exit with a given code, and returns its stdout.
func (f Fixture) Rondo(code int, args ...string) string {
	f.T.Helper()
	return f.run(code, f.Command("rondo", args...))
}

// JSON is Rondo with --json, decoded into out.
func (f Fixture) JSON(out any, code int, args ...string) {
	f.T.Helper()
	text := f.Rondo(code, append(args, "--json")...)
	if err := json.Unmarshal([]byte(text), out); err != nil {
		f.T.Fatalf("rondo %q: %v in %q", args, err, text)
	}
}

func (f Fixture) run(code int, cmd *exec.Cmd) string {
	f.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		f.T.Fatalf("%q: %v, want exit %d\n%s%s", cmd.Args, err, code, &stderr, &stdout)
	}
	return strings.TrimSuffix(stdout.String(), "\n")
}

// Await is Eventually, for something without which the test cannot go on.
func (f Fixture) Await(what string, done func() bool) {
	f.T.Helper()
	if !Eventually(done) {
		f.T.Fatalf("gave up waiting for %s", what)
	}
}

// AwaitFile waits for a file under Root.
func (f Fixture) AwaitFile(name string) {
	f.T.Helper()
	f.Await("the file "+name, func() bool {
		_, err := os.Stat(filepath.Join(f.Root, name))
		return err == nil
	})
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
