package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/git/gittest"
)

func TestPackRecentIsAsGitWouldIndexIt(t *testing.T) {
	r := gittest.New(t, gittest.Files{"a/x": "1", "gone/x": "2", "same/x": "3"})
	parent := r.Head()
	r.Git("rm", "-rq", "gone")
	files := gittest.Files{"a/x": "", "new/deep/x": "twice", "new/deep/y": "twice"}
	for _, size := range []int{15, 16, 2047, 2048, 300_000} {
		files["sizes/"+strings.Repeat("x", len(files))] = strings.Repeat("x", size)
	}
	commit := r.Commit("More", files)

	pack, ok := openObjects(t, r).PackRecent(t.Context(), commit, parent)
	base := filepath.Join(t.TempDir(), "more")
	if err := os.WriteFile(base+".pack", pack.Data, 0o644); !ok || err != nil {
		t.Fatal(ok, err)
	}
	id := r.Git("index-pack", base+".pack")
	if index, err := os.ReadFile(base + ".idx"); id != pack.ID || !slices.Equal(index, pack.Index) {
		t.Fatalf("git indexes it otherwise, as %s: %v", id, err)
	}
	ids := func(listing string) (ids []string) {
		for line := range strings.Lines(listing) {
			if id := strings.Fields(line)[0]; len(id) == len(commit) {
				ids = append(ids, id)
			}
		}
		return slices.Sorted(slices.Values(ids))
	}
	if diff := cmp.Diff(ids(r.Git("rev-list", "--objects", commit, "^"+parent)), ids(r.Git("verify-pack", "-v", base+".idx"))); diff != "" {
		t.Fatal(diff)
	}
}

func TestPackRecentLeavesTheRestToGit(t *testing.T) {
	r := gittest.New(t, gittest.Files{"a": "1"})
	first := r.Head()
	second := r.Commit("Small", gittest.Files{"a": "2"})
	large := r.Commit("Large", gittest.Files{"a": strings.Repeat("x", git.MaxSmall+1)})
	damaged := r.Commit("Damaged", gittest.Files{"a": "3"})
	blob := r.Git("rev-parse", "HEAD:a")
	path := filepath.Join(r.Dir, ".git", "objects", blob[:2], blob[2:])
	if err := errors.Join(os.Chmod(path, 0o644), os.Truncate(path, 8)); err != nil {
		t.Fatal(err)
	}
	objects := openObjects(t, r)
	for name, pair := range map[string][2]string{"two commits": {large, first}, "large": {large, second}, "damaged": {damaged, large}} {
		if _, ok := objects.PackRecent(t.Context(), pair[0], pair[1]); ok {
			t.Errorf("%s: packed", name)
		}
	}
}
