package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/toolchain"
)

// clone is a repository, with the commits of it that are replayed.
type clone struct {
	dir     string
	commits []string
	// check is empty if Rondo finds the test command.
	check, install string
	target         float64
}

func (l *lab) replayGenerated(measure string, p project, changes int, target float64) {
	w := l.world()
	l.replay(measure, clone{dir: w.Project, commits: w.generate(p, changes), target: target}, nil)
}

// downloadVariables say where dependencies come from, which a real project needs to know.
var downloadVariables = []string{"GOPROXY", "NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"}

func (l *lab) replayClone(c clone) {
	c.dir = must(filepath.Abs(c.dir))
	env := []string{"GOPROXY="} // The world turns it off.
	for _, name := range downloadVariables {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	l.replay(filepath.Base(c.dir), c, env)
}

// replay prints a row for the time from the command to review.
func (l *lab) replay(measure string, c clone, env []string) {
	r := row{measure: measure, target: c.target}
	for range l.passes {
		w := l.world()
		w.Env = append(w.Env, env...)
		w.git("clone", "-q", c.dir, ".")
		for i, commit := range c.commits {
			p := w.replayCommit(c, commit)
			log.Printf("%s: %s, and %s in a shell loop", commit, span(p.ours), span(p.baseline))
			r.add(i, p)
		}
	}
	l.print(r)
}

func (w *world) replayCommit(c clone, commit string) (p pair) {
	w.sh("git checkout -qfB work " + commit + "~; git clean -qfd")
	w.install(c.install)
	name := w.newName()
	args := []string{"until", "--name", name, "--max-iterations", "1", "--json"}
	tests := c.check
	if tests == "" {
		tests = w.testCommand()
	} else {
		args = append(args, "--check", tests)
	}
	// A real suite may have tests that fail on this machine, which Rondo excuses.
	runTests := "(" + tests + ") || true"
	w.sh(runTests)
	agent := w.applyingAgent(w.patch(commit, name), tests, 0)

	until := w.Command("rondo", append(args, "--agent", "cmd:"+agent, "--", w.git("log", "-1", "--format=%s", commit))...)
	var progress strings.Builder
	until.Stderr = &progress
	var shown []byte
	p.ours = timed(func() { shown, _ = until.Output() })
	var end struct{ State loop.State }
	if json.Unmarshal(shown, &end) != nil || end.State != loop.Review {
		failf("%s did not reach review in one iteration:\n%.2000s\n%.4000s", commit, &progress, w.rondo(0, "logs", name))
	}

	p.baseline = timed(func() { w.sh(agent + "; " + runTests) })
	w.sh("git reset -q --hard; git clean -qfd")

	if until.ProcessState.ExitCode() == loop.ExitMet {
		w.rondo(0, "approve", name)
	} else {
		w.rondo(0, "approve", name, "--accept-tests")
	}
	w.git("diff", "--stat", "--exit-code", commit, "HEAD")
	return p
}

// install runs the person's command, and keeps the variables that it leaves, as their shell would.
func (w *world) install(command string) {
	w.sh(command + "\nenv -0 > " + w.out("env"))
	w.Env = strings.FieldsFunc(string(must(os.ReadFile(w.out("env")))), func(r rune) bool { return r == 0 })
}

// testCommand is the check that Rondo will find, for the agent and the shell loop to run too.
func (w *world) testCommand() string {
	read := func(path string) []byte {
		content, _ := os.ReadFile(filepath.Join(w.Project, path))
		return content
	}
	command := toolchain.TestCommand(strings.Split(w.git("ls-files", "-z"), "\x00"), read, "", w.Env)
	if command == "" {
		failf("Rondo finds no test command in the project; give one with -check")
	}
	return command
}

// patch saves a commit's change under a name, and returns its path.
func (w *world) patch(commit, name string) string {
	path := filepath.Join(w.Root, name+".patch")
	w.git("diff", "--binary", "--output", path, commit+"~", commit)
	return path
}

// applyingAgent returns the command of an agent that thinks for a while, applies a patch and runs the tests, by
// rondo check if its prompt names that. As the judge it passes everything at once. The shell expands the patch's path.
func (w *world) applyingAgent(patch, tests string, thinks time.Duration) string {
	return w.script("agent.sh", fmt.Sprintf(`prompt=$(cat)
if [ "$RONDO_ROLE" = judge ]; then
	for id in $RONDO_CHECKS; do verdicts+=',{"check": '$id', "pass": true, "reason": "Scripted"}'; done
	exec rondo tool submit_verdict "{\"verdicts\": [${verdicts#,}]}"
fi
sleep %g
git apply "%s" || exit
if [[ $prompt == *"rondo check"* ]]; then rondo check; else %s; fi > /dev/null 2>&1
echo Applied.`, thinks.Seconds(), patch, tests))
}
