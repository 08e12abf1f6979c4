// Package gittest makes throwaway repositories for tests, cut off from the git
// configuration of whoever runs them.
package gittest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git"
)

// Isolate hides the user's and the system's git configuration from the whole
// process, and so from the code under test. Call it from TestMain.
func Isolate() {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	for _, pair := range isolation {
		name, value, _ := strings.Cut(pair, "=")
		_ = os.Setenv(name, value)
	}
}

// Git reads the user's ignore and attributes files even with no configuration.
var isolation = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=2",
	"GIT_CONFIG_KEY_0=core.excludesFile", "GIT_CONFIG_VALUE_0=" + os.DevNull,
	"GIT_CONFIG_KEY_1=core.attributesFile", "GIT_CONFIG_VALUE_1=" + os.DevNull,
}

// Files maps paths to contents. Content that starts with "#!" is executable.
type Files map[string]string

// Repo is a checkout. Its methods fail the test on any error.
type Repo struct {
	Dir string
	t   testing.TB
}

// New makes a repository on the branch main. Unless files is nil, it has one
// commit that holds them.
func New(t testing.TB, files Files) *Repo {
	t.Helper()
	r := At(t, t.TempDir())
	r.Git("init", "-q", "--template=", "-b", "main")
	r.Identify()
	if files != nil {
		r.Commit("Start", files)
	}
	return r
}

// At returns a folder that exists, such as a linked worktree, as a Repo.
func At(t testing.TB, dir string) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		t.Fatal(err)
	}
	return &Repo{Dir: dir, t: t}
}

// Clone makes a clone, with flags such as --bare or --depth=1.
func (r *Repo) Clone(flags ...string) *Repo {
	r.t.Helper()
	clone := At(r.t, r.t.TempDir())
	clone.Git(append([]string{"clone", "-q", "--template=", "file://" + r.Dir, "."}, flags...)...)
	clone.Identify()
	return clone
}

// Identify gives the repository an author.
func (r *Repo) Identify() {
	r.t.Helper()
	r.Git("config", "user.name", "Test User")
	r.Git("config", "user.email", "user@example.com")
}

// Repo returns the repository for calls through package git.
func (r *Repo) Repo() git.Repo {
	r.t.Helper()
	return git.Repo{GitDir: r.Git("rev-parse", "--absolute-git-dir"), WorkTree: r.Dir}
}

// Git runs git in the checkout and returns its output without the final newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := git.Repo{Vars: isolation}.Run(r.t.Context(), append([]string{"-C", r.Dir}, args...)...)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

// Write puts files in the checkout.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		path, mode := filepath.Join(r.Dir, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Read returns the content of a file in the checkout.
func (r *Repo) Read(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(filepath.Join(r.Dir, name))
	if err != nil {
		r.t.Fatal(err)
	}
	return string(content)
}

// Commit writes files, commits all that is in the checkout and returns the commit.
func (r *Repo) Commit(message string, files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	return r.Head()
}

// Head returns the commit that is checked out.
func (r *Repo) Head() string {
	r.t.Helper()
	return r.Git("rev-parse", "HEAD")
}
