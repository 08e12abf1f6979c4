package step

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/home"
)

func TestOnlyTheLatestLoopsAtRestKeepCompiledCode(t *testing.T) {
	l := NewLocal(home.At(t.TempDir()), "")
	defer l.Close()
	loops := []string{"latest", "second", "third", "fourth", "running", "oldest"}
	for age, id := range loops {
		dir := l.folder(id, checkFolder) + compiledFolder
		if err := os.MkdirAll(filepath.Join(dir, "rounds", "go-build"), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(dir, time.Time{}, time.Now().AddDate(0, 0, -age)); err != nil {
			t.Fatal(err)
		}
	}
	w, err := l.acquire(t.Context(), "running", buildFolder)
	if err != nil {
		t.Fatal(err)
	}
	defer l.release(w)

	l.trimCompiled()
	for _, id := range loops {
		if kept := home.Exists(l.folder(id, checkFolder) + compiledFolder); kept == (id == "fourth" || id == "oldest") {
			t.Errorf("%s: kept is %v", id, kept)
		}
	}
}
