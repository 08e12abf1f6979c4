// Package journeys drives the real binary as a person would. The scripts under
// testdata start in $WORK/project, which "commit" makes a repository. Agents
// and checks can leave word in $WORK/out when it is given with --writable.
// $AGENT runs a script's agent.sh, and $LENIENT is a judge that passes everything.
package journeys

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestMain(m *testing.M) { rondotest.Main(m) }

func TestScripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Files: files, Setup: setUp, Cmds: commands})
}

var commands = map[string]func(*testscript.TestScript, bool, []string){
	"rondo": rondo, "exits": exits, "commit": commit, "field": field, "await": await, "crash": crash, "needs": needs,
	"sql": runSQL, "listen": listen, "files": serveFiles, "github": gitHub,
}

// lenientJudge passes every sentence, or with the argument "false" fails them all.
const lenientJudge = `for id in $RONDO_CHECKS; do
	verdicts="$verdicts,{\"check\": $id, \"pass\": ${1:-true}, \"reason\": \"scripted\"}"
done
rondo tool submit_verdict "{\"verdicts\": [${verdicts#,}]}"
`

func setUp(env *testscript.Env) error {
	machinetest.Sandbox(env.T())
	w, err := rondotest.At(env.WorkDir)
	if err != nil {
		return err
	}
	w.Env = append(w.Env, "WORK="+w.Root, "OUT="+filepath.Join(w.Root, "out"), "AGENT=cmd:sh "+filepath.Join(w.Root, "agent.sh"))
	w.Env = append(w.Env, "LENIENT=cmd:sh "+filepath.Join(w.Root, "lenient.sh"))
	if err := os.WriteFile(filepath.Join(w.Root, "lenient.sh"), []byte(lenientJudge), 0o644); err != nil {
		return err
	}
	env.Cd, env.Vars, env.Values["test"] = w.Project, w.Env, env.T()
	env.Values["github"] = &gitHubHolder{}
	env.Defer(func() {
		if err := w.Close(); err != nil {
			env.T().Fatal(err)
		}
	})
	return nil
}

// needs PROGRAM ends a script on a machine without it.
func needs(ts *testscript.TestScript, _ bool, args []string) {
	if _, err := proc.LookPath(args[0], []string{"PATH=" + ts.Getenv("PATH")}); err != nil {
		machinetest.Lacks(ts.Value("test").(testscript.T), args[0]+" is not installed")
	}
}

// rondo ARGS runs a command that must succeed.
func rondo(ts *testscript.TestScript, neg bool, args []string) {
	exits(ts, neg, append([]string{"0", "rondo"}, args...))
}

// exits CODE PROGRAM ARGS runs a command that must exit with just that code.
func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARGS")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

// commit [MESSAGE] commits all that is in the current folder. Files that start with "#!" are programs.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-c", `git init -q && grep -rlZ --exclude-dir=.git '^#!/' . | xargs -0r chmod +x &&
		git add -A && git commit -q --allow-empty -m "${1:-first}"`, "commit", strings.Join(args, " ")))
}

// field PATH REGEXP matches, in full, a value of the JSON that the last command
// printed. A path reads checks.0.status; checks.# is a length.
func field(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: field PATH REGEXP")
	}
	if got, ok := matchField(ts, args[0], args[1]); ok == neg {
		ts.Fatalf("%s is %q", args[0], got)
	}
}

func matchField(ts *testscript.TestScript, path, pattern string) (string, bool) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		if i, err := strconv.Atoi(key); key == "#" {
			value = len(list)
		} else if err == nil && i < len(list) {
			value = list[i]
		} else {
			value = object[key]
		}
	}
	got := ""
	if number, ok := value.(float64); ok {
		got = strconv.FormatFloat(number, 'f', -1, 64)
	} else if value != nil {
		got = fmt.Sprint(value)
	}
	return got, regexp.MustCompile(`^(?s:` + pattern + `)$`).MatchString(got)
}

// await FILE waits for a file. await PATH REGEXP ARGS runs "rondo ARGS --json"
// until a field matches.
func await(ts *testscript.TestScript, _ bool, args []string) {
	done := func() bool {
		_, err := os.Stat(ts.MkAbs(args[0]))
		return err == nil
	}
	if len(args) > 2 {
		done = func() bool {
			_ = ts.Exec("rondo", append(args[2:], "--json")...)
			_, ok := matchField(ts, args[0], args[1])
			return ok
		}
	}
	if !rondotest.Eventually(done) {
		ts.Fatalf("gave up waiting for %q", args)
	}
}

// crash kills the server with SIGKILL.
func crash(ts *testscript.TestScript, _ bool, _ []string) {
	rondo(ts, false, []string{"server", "status", "--json"})
	text, _ := matchField(ts, "pid", "")
	pid, err := strconv.Atoi(text)
	ts.Check(err)
	if pid <= 1 {
		ts.Fatalf("no server runs")
	}
	ts.Check(syscall.Kill(pid, syscall.SIGKILL))
	await(ts, false, []string{"running", "false", "server", "status"})
}
