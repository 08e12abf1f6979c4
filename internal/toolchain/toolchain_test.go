package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/proc"
)

// write creates files under dir from pairs of name and content.
func write(t *testing.T, dir string, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPrepareKeepsThePersonsSettings(t *testing.T) {
	s := newSite(t)
	write(t, s.user, "go.env", "GOPROXY=https://proxy.example\nGOMODCACHE="+s.user+"/my mod\n", "my mod/cache/download/x", "")
	s.Env = append(s.Env, "GOENV="+s.user+"/go.env", "GOCACHE=/theirs", "CARGO_TARGET_DIR=/theirs", "DATABASE_URL=db")
	tools, err := Prepare(s.Site)
	if err != nil {
		t.Fatal(err)
	}
	if got := proc.Getenv(tools.Env, "GOPROXY"); got != "file://"+s.user+"/my%20mod/cache/download,https://proxy.example" {
		t.Errorf("GOPROXY=%s", got)
	}
	if all := fmt.Sprint(tools.Env); strings.Contains(all, "/theirs") || !strings.Contains(all, "DATABASE_URL=db") {
		t.Errorf("got %s", all)
	}
}

func TestPrepareFollowsNoLinkOutOfTheCaches(t *testing.T) {
	s, outside := newSite(t), t.TempDir()
	write(t, s.user, ".cargo/config.toml", "", ".cargo/registry/index/r/config.json", "{}")
	write(t, s.Tree, "Cargo.lock", "version = 4")
	for _, link := range []string{filepath.Join(s.Caches, "cargo"), filepath.Join(s.Temp, "rondo-python")} {
		write(t, filepath.Dir(link), "keep", "")
		if err := os.Symlink(outside, link); err != nil {
			t.Fatal(err)
		}
	}
	_, err := Prepare(s.Site)
	if left, _ := os.ReadDir(outside); err != nil || len(left) > 0 {
		t.Errorf("got %v, and wrote %v", err, left)
	}
}

func TestCopiesOfHiddenFiles(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "cache/x", "", "p/tests/__pycache__/x", "", "p/src/__pycache__/x", "", "p/target/x", "")
	env, checkouts := []string{"GOCACHE=" + dir + "/cache"}, []string{dir + "/p"}
	got := Copies(env, checkouts, []string{"tests/test_a.py", "tests/a.rs"})
	if want := []string{dir + "/cache", dir + "/p/target", dir + "/p/tests/__pycache__"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := Copies(env, checkouts, nil); got != nil {
		t.Errorf("with nothing hidden: %q", got)
	}
}

func TestGoKeepsTheProxyThatItWasShippedWith(t *testing.T) {
	root := t.TempDir()
	write(t, root, "sdk/bin/go", "", "sdk/go.env", "GOPROXY=direct\n")
	if err := os.Chmod(root+"/sdk/bin/go", 0o755); err != nil {
		t.Fatal(err)
	}
	if got := (userEnv{"HOME=" + root, "PATH=" + root + "/sdk/bin"}).goProxy("/downloads"); got != "file:///downloads,direct" {
		t.Errorf("GOPROXY=%s", got)
	}
	if got := (userEnv{"HOME=" + root}).goProxy("/downloads"); got != "" {
		t.Errorf("with no Go to ask, GOPROXY=%s", got)
	}
}
