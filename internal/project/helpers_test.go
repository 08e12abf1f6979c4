package project

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/loop"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

type files = gittest.Files

func start(t *testing.T, content files) (*gittest.Repo, Project) {
	t.Helper()
	r := gittest.New(t, content)
	return r, must(Find(t.Context(), r.Dir))
}

// snapshot makes a child of parent without touching the checkout. An empty
// content removes the file.
func snapshot(t *testing.T, r *gittest.Repo, parent string, content files) string {
	t.Helper()
	w := gittest.At(t, t.TempDir())
	r.Git("worktree", "add", "-q", "--detach", w.Dir, parent)
	defer r.Git("worktree", "remove", "--force", w.Dir)
	for name, text := range content {
		if text == "" {
			w.Git("rm", "-rq", name)
		}
	}
	for name, text := range content {
		if text != "" {
			w.Write(files{name: text})
			w.Git("add", "-f", name)
		}
	}
	w.Git("commit", "-qm", "feat: iteration")
	return w.Head()
}

// userState is all that Rondo promises to leave alone.
func userState(r *gittest.Repo) []string {
	return []string{r.Read(".git/index"), r.Read(".git/HEAD"), r.Read(".git/config"), r.Head(),
		r.Git("status", "--porcelain", "--ignored"), r.Git("diff"), r.Git("stash", "list"), r.Git("worktree", "list")}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if _, ok := errors.AsType[*fault.Error](err); !ok || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want a refusal that says %q", err, words)
	}
}

// merging is the landing of a commit on main.
func merging(t *testing.T, base, commit string) Landing {
	return Landing{
		Way: loop.ByMerge, Onto: "main", Base: base, Commit: commit, Message: "feat: work\n",
		Refs: "refs/rondo/1", Scratch: t.TempDir(),
	}
}
