package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// goSite has this machine's Go, and its build cache as the person's.
func goSite(t *testing.T) *site {
	root, cache, _ := strings.Cut(need(t, "go", "env", "GOROOT", "GOCACHE"), "\n")
	s := newSite(t)
	s.Env = append(s.Env, "PATH="+root+"/bin:/usr/bin:/bin", "GOCACHE="+cache, "GOPROXY=off", "GOFLAGS=-modcacherw -vet=off")
	return s
}

func TestATestThatThePersonRanIsRunAgain(t *testing.T) {
	s := goSite(t)
	s.Checkout = s.Tree
	write(t, s.Tree, "go.mod", "module m\ngo 1.22\n", "m_test.go", "package m\nimport \"testing\"\nfunc TestNothing(*testing.T) {}")
	if said := s.asPerson(t, "go test ./... > /dev/null; go test ./..."); !strings.Contains(said, "(cached)") {
		t.Fatalf("their result is not cached: %s", said)
	}
	s.want(t, `go test -x ./... > said 2>&1; grep -c -e '/compile ' -e '(cached)' said || grep ^ok said`, true, "0\nok")
}

func TestGoKeepsTheTreesOwnCodeApart(t *testing.T) {
	s := goSite(t)
	s.Compiled = filepath.Join(s.Caches, "compiled")
	write(t, s.Tree, "go.mod", "module m\ngo 1.22\n", "m.go", "package m\nfunc Weeks() int { return 53 }")
	const build = `echo "compiled: $(go build -v 2>&1)."`
	s.want(t, build, true, "compiled: m.")
	s.want(t, build, true, "compiled: .")
	s.want(t, "GOCACHE=$TMPDIR/own; "+build, true, "compiled: m.")
	if err := os.RemoveAll(s.Compiled); err != nil {
		t.Fatal(err)
	}
	s.want(t, build, true, "compiled: m.")
}
