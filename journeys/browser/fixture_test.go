package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rondo/rondo/internal/engine"
	"github.com/rondo/rondo/internal/rondotest"
)

// almanac is a fixture with a small project, and the scripted agent as its default.
func almanac(t *testing.T) rondotest.Fixture {
	t.Helper()
	chromium(t)
	d := rondotest.New(t, nil)
	d.Project = filepath.Join(d.Root, "almanac")
	if err := os.CopyFS(d.Root, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	d.Sh("git init -q && git add -A && git commit -qm 'Parse calendar dates'")
	d.Write("state/config.yaml", "agent: scripted\nagents:\n  scripted: acp:bash "+d.Root+"/agent/acp.sh\n"+
		"queue:\n  auto: false\nnotices:\n  desktop: false\n")
	return d
}

func show(d rondotest.Fixture, name string) (shown engine.Detail) {
	d.T.Helper()
	d.JSON(&shown, 0, "show", name)
	return shown
}
