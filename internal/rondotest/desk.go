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

// Desk is a World in the hands of a test, which any surprise fails.
type Desk struct {
	*World
	T testing.TB
}

// New returns a world whose project has one commit, of the given files.
func New(t testing.TB, files map[string]string) Desk {
	t.Helper()
	machinetest.Sandbox(t)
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
	gittest.At(d.T, d.Root).Write(gittest.Files{name: content})
	return filepath.Join(d.Root, name)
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

// Await is Eventually, for something without which the test cannot go on.
func (d Desk) Await(what string, done func() bool) {
	d.T.Helper()
	if !Eventually(done) {
		d.T.Fatalf("gave up waiting for %s", what)
	}
}

// AwaitFile waits for a file under Root.
func (d Desk) AwaitFile(name string) {
	d.T.Helper()
	d.Await("the file "+name, func() bool {
		_, err := os.Stat(filepath.Join(d.Root, name))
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
