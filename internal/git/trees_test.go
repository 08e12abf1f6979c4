package git_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rondo/rondo/internal/git"
	"github.com/rondo/rondo/internal/git/gittest"
)

func openObjects(t *testing.T, r *gittest.Repo) *git.Objects {
	objects := r.Repo().Objects(filepath.Join(r.Dir, ".git", "objects"), "sha1")
	t.Cleanup(objects.Close)
	return objects
}

func TestChangesApplyToGitsOwnTree(t *testing.T) {
	r := gittest.New(t, gittest.Files{"a/x": "1", "a.b": "2", "a0": "3", "file": "4", "same/x": "5"})
	before := r.Git("rev-parse", "HEAD^{tree}")
	r.Git("rm", "-rq", "a", "file")
	r.Commit("Swap files and folders", gittest.Files{"a": "1", "file/x": "4", "a.b": "#!"})
	after := r.Git("rev-parse", "HEAD^{tree}")

	objects := openObjects(t, r)
	for _, pair := range [][2]string{{before, after}, {after, before}} {
		changes, err := objects.Changes(t.Context(), pair[0], pair[1])
		if diff := cmp.Diff([]string{"a", "a.b", "a/x", "file", "file/x"}, git.Paths(changes)); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		if got, refused, err := objects.Apply(t.Context(), pair[0], changes); got != pair[1] || refused != nil || err != nil {
			t.Fatalf("got %s, refused %v, %v; want %s", got, refused, err, pair[1])
		}
		_, refused, err := objects.Apply(t.Context(), pair[0], slices.DeleteFunc(changes, git.Entry.Removed))
		if len(refused) != 2 || err != nil {
			t.Fatalf("without the removals: refused %v, %v", refused, err)
		}
	}
}

func TestReadingGoesOnAfterAFailure(t *testing.T) {
	r := gittest.New(t, gittest.Files{"a": "1"})
	objects := openObjects(t, r)
	if _, err := objects.ReadCommit(t.Context(), strings.Repeat("1", 40)); !errors.Is(err, git.ErrMissing) {
		t.Fatalf("got %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := objects.ReadCommit(cancelled, r.Head()); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if c, err := objects.ReadCommit(t.Context(), r.Head()); err != nil || c.Message != "Start\n" {
		t.Fatalf("got %+v, %v", c, err)
	}
}

func TestIndexIsAsGitWritesIt(t *testing.T) {
	content := gittest.Files{"run": "#!"}
	for n := range 9 {
		content["d/"+strings.Repeat("x", n+1)] = "every length of padding"
	}
	r := gittest.New(t, content)
	blob := r.Git("rev-parse", "HEAD:run")
	r.Git("update-index", "--add", "--cacheinfo", "100644,"+blob+","+strings.Repeat("long/", 900)+"x")
	want := r.Git("ls-files", "--stage")

	path := filepath.Join(r.Dir, ".git", "index")
	index, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const format git.Format = "sha1"
	if _, err := format.ReadIndex(index[:100]); err == nil {
		t.Fatal("read an index that was cut short")
	}
	entries, err := format.ReadIndex(index)
	var written bytes.Buffer
	err = errors.Join(err, format.WriteIndex(&written, func(yield func(*git.IndexEntry) bool) {
		for i := 0; i < len(entries) && yield(&entries[i]); {
			i++
		}
	}), os.WriteFile(path, written.Bytes(), 0o644))
	if diff := cmp.Diff(want, r.Git("ls-files", "--stage")); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	r.Git("fsck")
	r.Git("diff-files", "--quiet", "d", "run")
}

func TestOldModesAreReadAsGitReadsThem(t *testing.T) {
	r := gittest.New(t, gittest.Files{"a": "1"})
	objects := openObjects(t, r)
	blob, _ := hex.DecodeString(r.Git("rev-parse", "HEAD:a"))
	var content []byte
	for i, mode := range []string{"100664", "100775", "100600", "100744", "100655", "0100644", "120777"} {
		content = fmt.Appendf(content, "%s file%d\x00%s", mode, i, blob)
	}
	empty, _ := objects.Write("tree", nil)
	tree, _ := objects.Write("tree", content)
	want, err := r.Repo().Entries(t.Context(), tree)
	if err != nil {
		t.Fatal(err)
	}
	got, err := objects.Changes(t.Context(), empty, tree)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
}
