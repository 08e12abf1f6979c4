package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/github/githubtest"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestMain(m *testing.M) { rondotest.Main(m) }

// Each experiment checks what its loops did, so running it on a tiny input shows that it still fits the product.
func TestExperimentsRun(t *testing.T) {
	if testing.Short() {
		t.Skip("the journeys cover the same code")
	}
	machinetest.Sandbox(t)
	machinetest.Program(t, "npm")
	githubtest.Program(t)
	var table strings.Builder
	err := conduct(func(l *lab) {
		l.replayGenerated("Node", nodeProject(1), 1, 1.25)
		l.taskList(nodeProject(1), 1, 0)
		l.mendRequests(nodeProject(2), 1)
		l.turnaround(30, 2)
		l.wholeLoop(30)
		l.web = true
		l.landRuns(nodeProject(1), 1)
	}, options{passes: 1}, &table)
	if err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`^(\|[^|]+(\| [\d.]+ m?s ){2}\| [\d.]+ x \|[^|]+\|[^|]+\|\n){8}$`).MatchString(table.String()) {
		t.Errorf("want eight rows with two times and a ratio, got\n%s", &table)
	}
}

// A loop on this project would spend most of the test's time on compiling the standard library in a new cache.
func TestGoProjectPasses(t *testing.T) {
	dir := t.TempDir()
	goProject(2).write(dir, 0, true)
	goProject(2).write(dir, 1, false)
	out, err := exec.Command("go", "test", "-C", dir, "-v", "./...").CombinedOutput()
	if err != nil || strings.Count(string(out), "--- PASS") != 41 {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestRow(t *testing.T) {
	const s = time.Second
	var table strings.Builder
	l := &lab{table: &table}
	times := pairs{{9 * s, 3 * s}, {s / 2, s / 4}, {s, s}}
	l.print(row{measure: "Later", times: times, target: 2})
	l.print(row{measure: "First too", times: times, first: pairs{{5 * s, 2 * s}}, target: 2})
	want := "| Later | 250 ms | 500 ms | 2.00 x |  | 2 x, met |\n| First too | 250 ms | 500 ms | 2.00 x | 2.50 x | 2 x, missed |\n"
	if table.String() != want {
		t.Errorf("got\n%swant\n%s", &table, want)
	}
}
