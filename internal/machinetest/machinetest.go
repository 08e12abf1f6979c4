// Package machinetest decides what becomes of a test that needs more of the
// machine than Go and git. It is skipped, or under RONDO_TEST_STRICT=1 it fails.
package machinetest

import (
	"os"
	"os/exec"
	"testing"

	"github.com/rondo/rondo/internal/sandbox"
)

// T is a test, or a script's stand-in for one.
type T interface {
	Skip(...any)
	Fatal(...any)
}

// Lacks ends a test for want of something, which why names.
func Lacks(t T, why any) {
	if os.Getenv("RONDO_TEST_STRICT") == "1" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Program returns the path of a program that the test needs.
func Program(t testing.TB, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		Lacks(t, name+" is not installed")
	}
	return path
}

// Sandbox ends a test on a system that has no sandbox.
func Sandbox(t T) {
	if _, err := sandbox.Probe(); err != nil {
		Lacks(t, err)
	}
}
