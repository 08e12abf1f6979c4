package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/rondotest"
)

// almanac is a fixture with a small project, and the scripted agent as its default.
func almanac(t *testing.T) rondotest.Fixture {
	t.Helper()
	chromium(t)
	f := rondotest.New(t, nil)
	f.Project = filepath.Join(f.Root, "almanac")
	if err := os.CopyFS(f.Root, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	f.Sh("git init -q && git add -A && git commit -qm 'Parse calendar dates'")
	f.Write("state/config.yaml", "agent: scripted\nagents:\n  scripted: acp:bash "+f.Root+"/agent/acp.sh\n"+
		"queue:\n  auto: false\nnotices:\n  desktop: false\n")
	return f
}

func show(f rondotest.Fixture, name string) (shown ops.Detail) {
	f.T.Helper()
	f.JSON(&shown, 0, "show", name)
	return shown
}
