// Bench times what a person waits for, through the real binary, and prints the table of docs/performance.md.
// It is no test: a missed target is not an error, but a loop that ends in the wrong state is.
//
//	go run ./bench                  every experiment but those with real agents
//	go run ./bench -rows 'go|node'  some experiments; -h names them
//	go run ./bench -clone DIR -commits 'A B C' [-check CMD] [-install CMD]
//
// Each row sets Rondo beside the plain way to do the same job. The two take turns in one run, so the ratios
// can be trusted on a busy machine where the times cannot. Each pass has a new home folder, with no state
// and no caches, and the sandbox is on. With several passes, the times are medians.
//
// # From the command to review
//
// The experiments go and node generate a project whose last commits each add a function and its tests, and
// -clone takes commits of a real one, which it leaves as it is. For each commit, the person's checkout is put
// on its parent and the suite is run, to warm their caches. Rondo is then given only the commit's subject, and a
// scripted agent applies the commit and runs the tests. It goes before the shell loop, which would otherwise
// leave the compiled change in those caches. The loop must reach review in one iteration, and land exactly the
// commit's files. Only the first commit meets a Rondo that has never seen the project. A later loop knows its
// baseline only if its commit directly follows the one before, as the generated commits do.
//
// The variables that -install exports are kept, so it can activate a virtual environment or extend the PATH.
// Some suites expect a read-only file to refuse a write. As root, run those under
// setpriv --bounding-set=-dac_override.
//
// # Task lists, runs and pull requests
//
// The experiments list, run and request use generated projects. With -web they send the web app's forms, and keep
// the loop's page up to date as a browser would. For request, RONDO_TEST_GH must name a gh, which talks only to
// a stand-in for GitHub.
//
// # Turnaround
//
// Turnaround runs from the end of one agent to the start of the next, in a loop whose check keeps failing. With
// a real agent it runs from the scripted model's last reply to its next first request, less the time that the
// check sleeps. The shell loop runs the agent, git add, git commit and the check. To include the real agents:
//
//	.ci/install-agents DIR
//	RONDO_TEST_AGENTS=DIR .ci/offline go run ./bench
//
// # Finding a cost
//
// Run the server under perf record -g rondo serve, which follows git and the supervisors too.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/rondotest"
)

// experiment gives one or more rows of the table.
type experiment struct {
	name string
	run  func(*lab)
}

var experiments = []experiment{
	{"go", func(l *lab) { l.replayGenerated("A generated Go project with a quick suite", goProject(12), 4, 2.5) }},
	{"node", func(l *lab) {
		l.replayGenerated("A generated Node project with 30 test files", nodeProject(30), 3, 1.25)
	}},
	{"list", func(l *lab) {
		l.taskList(goProject(12), 8, 5*time.Second)
		l.taskList(goProject(12), 8, 20*time.Second)
	}},
	{"run", func(l *lab) { l.landRuns(nodeProject(12), 3) }},
	{"request", func(l *lab) { l.mendRequests(nodeProject(12), 3) }},
	{"claude", func(l *lab) { l.realAgent("claude") }},
	{"codex", func(l *lab) { l.realAgent("codex") }},
	{"large", func(l *lab) { l.turnaround(50_000, 30) }},
	{"huge", func(l *lab) { l.wholeLoop(100_000) }},
}

func main() {
	log.SetFlags(0)
	var names []string
	for _, e := range experiments {
		names = append(names, e.name)
	}
	rows := flag.String("rows", "", "run only the experiments that match `REGEXP`: "+strings.Join(names, ", "))
	var o options
	flag.IntVar(&o.passes, "passes", 1, "take turns with the baseline `N` times")
	flag.BoolVar(&o.web, "web", false, "time list, run and request through the web app, in place of the terminal")
	var c clone
	flag.StringVar(&c.dir, "clone", "", "replay commits of the repository in `DIR`, in place of the experiments")
	commits := flag.String("commits", "", "the `COMMITS` to replay, with spaces between them")
	flag.StringVar(&c.check, "check", "", "the `CMD` that runs the clone's tests (default: the one that Rondo finds)")
	flag.StringVar(&c.install, "install", "", "the `CMD` that makes a checkout of the clone ready")
	flag.Float64Var(&c.target, "target", noTarget, "the highest `RATIO` that the clone should have")
	flag.Parse()
	c.commits = strings.Fields(*commits)
	pick, err := regexp.Compile(*rows)
	switch {
	case err != nil:
		log.Fatalf("-rows: %v", err)
	case o.passes < 1 || flag.NArg() > 0:
		flag.Usage()
		os.Exit(2)
	case (c.dir == "") != (len(c.commits) == 0):
		log.Fatal("give -clone and -commits together")
	}
	chosen := slices.DeleteFunc(experiments, func(e experiment) bool { return !pick.MatchString(e.name) })
	if c.dir != "" {
		chosen = []experiment{{c.dir, func(l *lab) { l.replayClone(c) }}}
	}
	if len(chosen) == 0 {
		log.Fatalf("-rows matches none of %s", strings.Join(names, ", "))
	}
	if err := run(chosen, o); err != nil {
		log.Fatal(err)
	}
}

func run(chosen []experiment, o options) error {
	cleanUp, err := rondotest.Build()
	if err != nil {
		return err
	}
	defer cleanUp()
	fmt.Printf("%s\n\n%s\n", machine(), tableHead)
	var failures []error
	for _, e := range chosen {
		began := time.Now()
		if err := conduct(e.run, o, os.Stdout); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", e.name, err))
		}
		log.Printf("%s took %v", e.name, time.Since(began).Round(time.Second))
	}
	return errors.Join(failures...)
}
