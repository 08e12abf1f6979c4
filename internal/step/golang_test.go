package step_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/git/gittest"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/step/steptest"
)

// goLoop has this machine's Go, and its build cache as the person's.
func goLoop(t *testing.T, files gittest.Files) *steptest.Loop {
	out, err := exec.Command("go", "env", "GOROOT", "GOCACHE").Output()
	if err != nil {
		machinetest.Lacks(t, fmt.Sprintf("this test needs go: %v", err))
	}
	root, cache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	l, _ := newLoop(t)
	l.Base.Env = append(l.Base.Env, "PATH="+root+"/bin:/usr/bin:/bin", "GOCACHE="+cache, "GOPROXY=off", "GOFLAGS=-vet=off")
	l.Project.Commit("Add a module", files)
	l.Restart()
	return l
}

// greeter's test starts a script, whose changes Go does not notice.
var greeter = gittest.Files{"go.mod": "module m\ngo 1.22\n", "greet.sh": "echo hello", "m_test.go": `package m
import ("os/exec"; "testing")
func TestGreet(t *testing.T) {
	if err := exec.Command("/bin/sh", "greet.sh").Run(); err != nil { t.Fatal(err) }
}`}

func TestACleanRoundTakesNoCachedTestResult(t *testing.T) {
	l := goLoop(t, greeter)
	l.Expect(l.Round("go test ./..."), true)
	l.Holds("a warm round's output", l.Expect(l.Round("go test ./..."), true).Log, "(cached)")
	l.Build(`echo exit 1 > greet.sh`)
	s := l.Round("go test ./...")
	s.Round.Clean = true
	l.Expect(s, false)
}

func TestALoopTakesNoTestResultOfAnother(t *testing.T) {
	l := goLoop(t, greeter)
	l.Base.Env = append(l.Base.Env, "GODEBUG=panicnil=1")
	const test = "go test -trimpath ./..."
	other := l.Round(test, `echo "$GODEBUG" | grep panicnil=1`)
	other.Loop += "-other"
	defer l.Executor.Rest(other.Loop)
	l.Expect(other, true, true)
	l.Build(`echo exit 1 > greet.sh`)
	l.Expect(l.Round(test), false)
}

func TestAGoToolsProgramIsKept(t *testing.T) {
	l := goLoop(t, gittest.Files{"go.mod": "module m\ngo 1.24\ntool m\n", "m.go": "package main\nfunc main() { println(53) }"})
	const warm, tool = `test "$(go build -v -o /dev/null 2>&1)" = m`, `"$(go tool -n m)" 2>&1 | grep -x 53`
	byThePerson := exec.Command("go", "build", "runtime")
	byThePerson.Env = l.Base.Env
	must(t, byThePerson.Run())
	l.Expect(l.Round(warm, tool), true, true)
	l.Equal("reply", l.Build(warm+" && "+tool).Reply, "53")
}
