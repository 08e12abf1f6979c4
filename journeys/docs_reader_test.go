package journeys

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/pool/temporaltest"
	"github.com/rondo/rondo/internal/rondotest"
)

// cue says what a shown command needs, and what it must do. With none, it must exit 0.
type cue struct {
	// start is how the command begins.
	start string
	// needs is a program that not every machine has.
	needs string
	// on names the machine, if it is not the reader's own.
	on string
	// given is shell that runs first, and then is shell that must pass afterwards.
	given, then string
	// typed is shell that runs the command as "shown", to give it input or to put it inside a step.
	typed string
	exit  int
	// says is a pattern for its output.
	says string
	// stays is set for a server. It is ready once it has said that, and must exit 0 on SIGTERM.
	stays bool
}

// standIns puts the test's own agent, addresses and paths where a reader would put theirs.
var standIns = strings.NewReplacer(
	"go run . ", "rondo ", "--agent claude", "--agent scripted", "--agent codex", "--agent scripted",
	"https://rondo.example.com:7433", "https://$ADDRESS", "127.0.0.1:7433", "$ADDRESS", " :7433", " $ADDRESS", "https://rondo.example.com",
	"$PROXY",
	"git@example.com:acme", "file://$ROOT", "/backup", "$ROOT/backup", "/path/to", "$ROOT",
	"rondo_...", "$TOKEN", "k3x", "$CHAT",
)

// anyRole is an agent that does the least that its role asks for. It takes two builds to pass,
// or one if it is asked for tests that show its change.
const anyRole = `#!/bin/sh
case $RONDO_ROLE in
build) date +%N >"work-$RONDO_ITERATION"; echo 50 >cost
	if [ "$RONDO_ITERATION" != 1 ] || grep -q 'Add tests that fail'; then touch passes; fi ;;
prepare) rondo tool configure_loop '{"check": [{"run": "go test ./..."}]}' ;;
judge) for id in $RONDO_CHECKS; do rondo tool submit_verdict '{"verdicts": [{"check": '$id', "pass": true, "reason": "Fine"}]}'; done ;;
run) echo "Seen in run $RONDO_ITERATION" >.rondo/MEMORY.md
	if grep -q 'Update the dependencies'; then date +%N >dependencies; fi ;;
esac
echo "The agent is done"
`

// goStandIn is a go command for a project with one test, which passes once the file "passes" exists.
const goStandIn = `#!/bin/sh
test -e passes && result=pass || result=fail
if [ "$1" = test ]; then
	printf '{"Package":"weeks",%s}\n' '"Action":"run","Test":"TestWeeks"' '"Action":"'$result'","Test":"TestWeeks"' \
		'"Action":"output","Output":"'$(echo $result | tr a-z A-Z)'\n"' '"Action":"'$result'"'
fi
test $result = pass
`

// programs stand in for the project's tools, and for those that would reach beyond the test.
var programs = map[string]string{
	"agent":     anyRole,
	"go":        goStandIn,
	"make":      "#!/bin/sh\ntest -e passes\n",
	"editor":    "#!/bin/sh\necho Edited by hand >>\"$1\"\n",
	"gh":        "#!/bin/sh\ncat >/dev/null; echo pull/1\n",
	"systemctl": "#!/bin/sh\necho active\n",
	"shown":     "#!/usr/bin/env bash\neval \"$SHOWN\"\n",
}

// reader types shown commands into a shell on each of their machines. As for a
// new user, RONDO_HOME is not set.
type reader struct {
	rondotest.Fixture
	config   string
	vars     []string
	machines map[string]*rondotest.World
}

func newReader(t *testing.T) *reader {
	d := rondotest.New(t, map[string]string{
		"cost": "100\n", "bench.sh": "#!/bin/sh\ncat cost\n", "my-agent": anyRole, "testdata/holdout/dates": "2027-W01\n",
		"go.mod": "module weeks\n", "weeks.go": "package weeks\n",
	})
	return &reader{
		Fixture: d, config: "agent: scripted\nagents: {scripted: 'cmd:agent'}\nnotices: {desktop: false}\n",
		machines: map[string]*rondotest.World{},
		vars:     []string{"RONDO_HOME=", "EDITOR=editor", "ROOT=" + d.Root, "ADDRESS=" + temporaltest.FreeAddress(t)},
	}
}

func (r *reader) machine(name string) *rondotest.World {
	if w := r.machines[name]; w != nil {
		return w
	}
	w, err := rondotest.At(filepath.Join(r.Root, name))
	if err != nil {
		r.T.Fatal(err)
	}
	d := rondotest.Fixture{World: w, T: r.T}
	for program, script := range programs {
		d.Write("bin/"+program, script)
	}
	d.Write("home/.config/rondo/config.yaml", r.config)
	w.Env, w.Home = slices.Concat(w.Env, r.vars), filepath.Join(w.Root, "home/.local/share/rondo")
	r.machines[name] = w
	r.T.Cleanup(func() {
		w.Env = append(w.Env, "RONDO_SERVER=")
		if err := w.Close(); err != nil {
			r.T.Error(err)
		}
	})
	return w
}

// try types one command.
func (r *reader) try(command string, c cue) {
	r.T.Helper()
	line, w := standIns.Replace(command), r.machine(c.on)
	if strings.Contains(line, "example.com") {
		r.T.Fatalf("%s\nnames a host that has no stand-in", command)
	}
	if c.needs != "" {
		r.needs(c.needs)
	}
	w.Env = append(w.Env, "SHOWN="+line)
	r.must(w, c.given)
	switch {
	case c.stays:
		r.serve(w, line, c.says)
	case c.typed != "":
		r.expect(w, c.typed, c.exit, c.says)
	default:
		r.expect(w, line, c.exit, c.says)
	}
	r.must(w, c.then)
}

func (r *reader) must(w *rondotest.World, script string) {
	r.T.Helper()
	if script != "" {
		r.expect(w, "set -e; "+script, 0, "")
	}
}

// expect runs shell, and keeps the variables and the folder that it leaves for what comes next.
func (r *reader) expect(w *rondotest.World, script string, exit int, says string) {
	r.T.Helper()
	left := filepath.Join(w.Root, "variables")
	cmd, said := r.start(w, "set -a -o pipefail; trap 'env -0 >\""+left+"\"' EXIT\n"+script)
	defer time.AfterFunc(rondotest.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exit || !regexp.MustCompile(says).MatchString(said()) {
		r.T.Fatalf("%s\nended with %v; want exit %d and %q in:\n%s", script, err, exit, says, said())
	}
	vars, err := os.ReadFile(left)
	if err != nil {
		r.T.Fatal(err)
	}
	w.Env = strings.Split(strings.TrimSuffix(string(vars), "\x00"), "\x00")
	for _, pair := range w.Env {
		if dir, ok := strings.CutPrefix(pair, "PWD="); ok {
			w.Project = dir
		}
	}
}

func (r *reader) serve(w *rondotest.World, line, ready string) {
	r.T.Helper()
	cmd, said := r.start(w, "exec env "+line)
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	r.T.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := <-ended; err != nil {
			r.T.Errorf("%s\nended with %v:\n%s", line, err, said())
		}
	})
	isReady := func() bool { return regexp.MustCompile(ready).MatchString(said()) }
	rondotest.Eventually(func() bool { return isReady() || len(ended) > 0 })
	if !isReady() || len(ended) > 0 {
		r.T.Fatalf("%s\ndid not say %q and stay:\n%s", line, ready, said())
	}
}

func (r *reader) start(w *rondotest.World, script string) (cmd *exec.Cmd, said func() string) {
	log, err := os.CreateTemp(w.Root, "said-")
	if err != nil {
		r.T.Fatal(err)
	}
	cmd = w.Command("bash", "-c", script)
	cmd.Stdout, cmd.Stderr = log, log
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		r.T.Fatal(err)
	}
	return cmd, func() string {
		text, _ := os.ReadFile(log.Name())
		return string(text)
	}
}

// needs skips the test if a program is not installed, or fails it under RONDO_TEST_STRICT=1.
func (r *reader) needs(program string) {
	r.T.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("RONDO_TEST_STRICT") == "1" {
		r.T.Fatal(err)
	} else if err != nil {
		r.T.Skip(err)
	}
}
