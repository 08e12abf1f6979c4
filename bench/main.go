// Bench measures Rondo's dead time, memory and latency through the real binary,
// and prints them as a Markdown table. It judges nothing but the targets, and
// is no test: a missed target is not an error. It needs Linux, for /proc.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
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
	{"claude", realAgent("claude", 0.75)},
	{"codex", realAgent("codex", 0.75)},
	{"opencode", slowAgent("opencode", noTarget)},
	{"gemini", slowAgent("gemini", noTarget)},
	{"small", smallProject},
	{"large", largeProjects},
	{"goroot", goSource},
	{"rounds", extraRounds},
	{"prompt", promptSize},
	{"clock", clock},
	{"memory", memory},
	{"faces", faces},
	{"features", features},
	{"list-jobs", listJobs},
	{"list-length", listLength},
	{"year", yearOfRuns},
}

func main() {
	log.SetFlags(0)
	var names []string
	for _, e := range experiments {
		names = append(names, e.name)
	}
	rows := flag.String("rows", "", "run only the experiments that match `REGEXP`: "+strings.Join(names, ", "))
	passes := flag.Int("passes", 3, "take turns with the baseline `N` times")
	flag.Parse()
	pick, err := regexp.Compile(*rows)
	if err != nil || *passes < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(pick, *passes); err != nil {
		log.Fatal(err)
	}
}

func run(pick *regexp.Regexp, passes int) error {
	// As a release is built.
	if err := os.Setenv("CGO_ENABLED", "0"); err != nil {
		return err
	}
	cleanUp, err := rondotest.Build()
	if err != nil {
		return err
	}
	defer cleanUp()
	fmt.Printf("%s\n\n%s\n", machine(), tableHead)
	var failures []error
	for _, e := range experiments {
		if !pick.MatchString(e.name) {
			continue
		}
		began := time.Now()
		if err := conduct(e.run, passes); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", e.name, err))
		}
		log.Printf("%s took %v", e.name, time.Since(began).Round(time.Second))
	}
	return errors.Join(failures...)
}
