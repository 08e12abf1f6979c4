package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/account"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/home"
)

// sample lays out a person's files under root, with one test hidden.
func sample(root string) Layout {
	in := func(path string) string { return filepath.Join(root, path) }
	return Layout{
		Home:     home.Home{Dir: in("rondo"), Config: in(".config/rondo/config.yaml")},
		UserHome: root, EnvFile: in("keys.env"), Accounts: account.Access{Files: []string{in(".ssh")}},
		Workspace: in("rondo/trees/work"), Notes: in("rondo/trees/work/.rondo"),
		Temp: in("rondo/tmp"), Caches: []string{in("rondo/caches/agent")}, AgentState: []string{in(".agent")},
		Project: []string{in("code/project")},
		Hidden:  []string{in("code/project/.git"), in("code/project/tests/hidden")},
	}
}

func mustDefault(t *testing.T, l Layout) Policy {
	t.Helper()
	p, err := Default(l)
	must(t, err)
	return p
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTmpIsWritableUnlessItHoldsSomethingProtected(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink("/tmp", link))
	for name, change := range map[string]func(*Layout){
		"nothing":             func(*Layout) {},
		"the home":            func(l *Layout) { l.Home.Dir = "/tmp/r" },
		"the home, by a link": func(l *Layout) { l.Home.Dir = link + "/r" },
		"the socket":          func(l *Layout) { l.Home.Dir += strings.Repeat("/long", 30) },
		"the project":         func(l *Layout) { l.Project = []string{"/tmp/p"} },
		"the env file":        func(l *Layout) { l.EnvFile = "/tmp/env" },
	} {
		l := sample("/nowhere")
		change(&l)
		if got := mustDefault(t, l).CanWrite("/tmp/new"); got != (name == "nothing") {
			t.Errorf("with %s there, writable is %v", name, got)
		}
	}
}

func TestAWritableFolderCannotOpenWhatIsProtected(t *testing.T) {
	root := t.TempDir()
	must(t, os.Symlink("rondo/trees", filepath.Join(root, "link")))
	for _, dir := range []string{"rondo", "rondo/logs", ".ssh", "link", "code/project/.git/hooks"} {
		l := sample(root)
		l.Writable = []string{filepath.Join(root, dir)}
		var refusal *fault.Error
		if _, err := Default(l); !errors.As(err, &refusal) || refusal.Field != "writable" {
			t.Errorf("%s: got %v", dir, err)
		}
	}
}

func TestNotesThatAreALinkAreRefused(t *testing.T) {
	l := sample(t.TempDir())
	l.ReadOnly = true
	must(t, os.MkdirAll(l.Workspace, 0o700))
	must(t, os.Symlink(l.UserHome, l.Notes))
	if _, err := Default(l); err == nil {
		t.Error("the person's home folder became writable")
	}
}

func TestRondoItselfStaysReadable(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	p := mustDefault(t, Layout{Hidden: []string{filepath.Dir(self)}})
	if !p.CanRead(self) || p.CanRead(self+".other") {
		t.Errorf("got %+v", p)
	}
}

func TestLinksAreResolved(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	must(t, os.MkdirAll(root+"/a/b", 0o700))
	for link, target := range map[string]string{
		"deep": "a/b", "up": "deep/../c", "dangling": root + "/later", "ping": "pong", "pong": "ping",
	} {
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	for path, want := range map[string]string{"deep/new/file": "a/b/new/file", "up": "a/c", "dangling/x": "later/x", "ping/x": "ping/x"} {
		if got := (resolver{}).resolve(root + "/" + path); got != root+"/"+want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestSeatbeltProfile(t *testing.T) {
	l := sample("/Nowhere/ann")
	l.Writable = []string{"/Nowhere/ann/code", `/Nowhere/a "quoted" \ name`}
	p, err := l.policy()
	must(t, err)
	p.ClosedSockets, p.OpenSockets = []string{"/Nowhere/run"}, []string{"/Nowhere/run/lent.sock", "/Nowhere/elsewhere"}
	// What these resolve to depends on the system.
	p.Writable = slices.DeleteFunc(p.Writable, func(path string) bool { return path == "/tmp" || slices.Contains(devices[1:], path) })
	want, err := os.ReadFile("testdata/profile.sb")
	must(t, err)
	if got := p.seatbelt(); got != string(want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestScratchFoldersShowOnlyWhatIsNeeded(t *testing.T) {
	l := sample("/Nowhere/ann")
	l.Scratch = []string{"/tmp", "/Nowhere/scratch", l.UserHome}
	l.Writable = []string{"/tmp/out/logs"}
	l.Mentions = []string{"PATH=/bin:/tmp/my tools/bin", "cmd:sh /tmp/agent.sh --in=/Nowhere/scratch/in", "TMP=/tmp"}
	p := mustDefault(t, l)
	for path, want := range map[string][2]bool{
		"/tmp/copy": {false, true}, "/tmp/out/logs/x": {true, true}, "/tmp/my tools/lib/x": {true, true}, "/tmp/agent.sh": {true, true},
		"/Nowhere/scratch/copy": {false, false}, "/Nowhere/scratch/in": {true, false}, l.UserHome + "/.gitconfig": {true, false},
	} {
		if got := [2]bool{p.CanRead(path), p.CanWrite(path)}; got != want {
			t.Errorf("%s: read and write are %v", path, got)
		}
	}

	l.Writable = []string{"/tmp"}
	if !mustDefault(t, l).CanRead("/tmp/copy") {
		t.Error("a folder that the person named was closed")
	}
	l = sample("/dev/shm/ann")
	l.Scratch = []string{"/dev/shm"}
	if p := mustDefault(t, l); p.CanWrite(l.Project[0]+"/file") || p.CanWrite(l.Home.Dir+"/token") {
		t.Errorf("what lies in a scratch folder became writable: %+v", p)
	}
}
