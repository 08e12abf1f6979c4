package runner

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/spec"
)

func TestCachesInUseAreNotTrimmed(t *testing.T) {
	h, project := home.At(t.TempDir()), t.TempDir()
	place := Place{ID: "a", Project: project, Dir: t.TempDir(), Permission: spec.Full, Env: []string{"HOME=" + t.TempDir()}}
	site, err := NewHost(h, "").Prepare(place)
	if err != nil {
		t.Fatal(err)
	}
	set := filepath.Join(h.Caches(project), "chats")
	if err := os.WriteFile(filepath.Join(set, "package"), []byte("large"), 0o600); err != nil {
		t.Fatal(err)
	}
	trimmed := func(busy bool) (dirs []string) {
		TrimCaches(t.Context(), h, 1, map[string]bool{h.Caches(project): busy}, func(dir string) { dirs = append(dirs, dir) })
		return dirs
	}
	if dirs := trimmed(false); dirs != nil {
		t.Errorf("with the site open, %q went", dirs)
	}
	site.Close()
	if dirs := trimmed(true); dirs != nil {
		t.Errorf("between a loop's steps, %q went", dirs)
	}
	if dirs := trimmed(false); !slices.Equal(dirs, []string{set}) {
		t.Errorf("with nothing in use, %q went", dirs)
	}
}
