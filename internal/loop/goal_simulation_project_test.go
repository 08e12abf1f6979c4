package loop

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"

	"github.com/rondo/rondo/internal/results"
)

// uncounted is the simulated command in which no test runner is seen.
const uncounted = "b"

// simProject is the truth about a simulated project: what each test does on each tree.
type simProject struct {
	seed           uint64
	hasTestCommand bool
}

func newSimProject(seed uint64) simProject { return simProject{seed, seed%4 != 0} }

// simTests holds the outcome of each test, which is empty if it does not run.
// Only an agent adds the last one.
type simTests [4]results.Outcome

// simFiles is one tree, with its tests as the agent left them and as they were.
type simFiles struct {
	edited, original simTests
	touched          bool
}

func (p simProject) at(tree string) simFiles {
	hash := fnv.New64()
	hash.Write([]byte(tree))
	random := rand.New(rand.NewPCG(p.seed, hash.Sum64()))
	mostlyPassing := func() results.Outcome {
		if others := []results.Outcome{results.Failed, results.Failed, results.Skipped, ""}; random.IntN(5) == 0 {
			return others[random.IntN(len(others))]
		}
		return results.Passed
	}
	f := simFiles{original: simTests{mostlyPassing(), mostlyPassing(), mostlyPassing()}, touched: tree != "base" && random.IntN(2) == 0}
	if tree == "base" && p.seed%2 == 0 {
		f.original[2] = results.Failed
	}
	f.edited = f.original
	if f.touched {
		f.edited = simTests{mostlyPassing(), results.Passed, results.Passed, mostlyPassing()}
	}
	return f
}

func (tests simTests) result(check int, counted bool) CheckResult {
	var report results.Report
	for i, outcome := range tests {
		if outcome != "" {
			report.Tests = append(report.Tests, results.Test{ID: results.ID{Name: fmt.Sprint(i)}, Outcome: outcome})
		}
	}
	failed := len(report.Failures()) > 0
	if !counted {
		return CheckResult{ID: check, Passed: !failed}
	}
	return CheckResult{ID: check, Passed: !failed && report.Ran(), Report: &report, OnlyTestsFailed: failed, NoTests: !report.Ran()}
}
