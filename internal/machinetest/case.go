package machinetest

import (
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed casefold.py
var caseFold string

const caseDiskVariable = "RONDO_TEST_DISK_THAT_IGNORES_CASE"

// DiskThatIgnoresCase returns a folder on such a disk. Where the usual one is not, it mounts a FUSE
// file system, runs the test again in the mount's namespace, and returns "": the test must then return.
func DiskThatIgnoresCase(t *testing.T) string {
	t.Helper()
	if dir := os.Getenv(caseDiskVariable); dir != "" {
		return dir
	}
	dir := t.TempDir()
	store, mount := filepath.Join(dir, "store"), filepath.Join(dir, "mount")
	if err := errors.Join(os.Mkdir(store, 0o700), os.Mkdir(mount, 0o700)); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(dir, "STORE")); err == nil {
		return store
	}
	python := func(args ...string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "unshare", append([]string{"--map-root-user", "--mount", "/usr/bin/python3", "-c"}, args...)...)
	}
	if out, err := python("import fusepy; open('/dev/fuse', 'r+b', 0)").CombinedOutput(); err != nil {
		Lacks(t, "a disk that ignores case needs python3-fusepy, /dev/fuse and a user namespace: "+string(out))
	}
	again := python(caseFold, store, mount, os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), caseDiskVariable+"="+mount)
	if out, err := again.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Fatalf("%v\n%s", err, out)
	}
	return ""
}
