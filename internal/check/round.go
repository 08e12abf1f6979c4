package check

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/panics"
	"github.com/rondo/rondo/internal/spec"
)

// Setup runs steps in order, each within limit, and returns the first that
// fails, or nil.
func (r Runner) Setup(ctx context.Context, steps []string, limit time.Duration) (*loop.CheckResult, error) {
	for i, step := range steps {
		c := Check{Command: spec.Command{Run: step, Timeout: spec.Duration(limit)}}
		result, err := r.setupStep(ctx, fmt.Sprintf("setup-%d", i+1), c)
		if err != nil {
			return nil, err
		}
		if !result.Passed {
			return &result, nil
		}
	}
	return nil, nil
}

func (r Runner) setupStep(ctx context.Context, id string, c Check) (loop.CheckResult, error) {
	scratch, err := r.newScratch()
	if err != nil {
		return loop.CheckResult{}, err
	}
	defer removeScratch(scratch)
	output := &extract{}
	j := job{id: id, check: c, script: newScript(c.Run, scratch.Name()), env: r.Env, scratch: scratch, readers: []reader{output}}
	result, err := r.run(ctx, j)
	if err == nil && !result.Passed {
		result.Extract = r.feedback(nil, output)
	}
	return result, err
}

// Checks runs every check, whatever the others said, and keeps their order.
func (r Runner) Checks(ctx context.Context, checks []Check) ([]loop.CheckResult, error) {
	results := make([]loop.CheckResult, len(checks))
	for _, batch := range batches(checks) {
		group, ctx := errgroup.WithContext(ctx)
		for _, i := range batch {
			group.Go(func() (err error) {
				defer panics.Catch(func(cause error) { err = cause })
				results[i], err = r.check(ctx, checks[i])
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// batches groups the checks by index. The parallel ones run in the place of the
// first of them. A measurement needs the machine to itself, and two checks that
// write one report would read each other's.
func batches(checks []Check) (all [][]int) {
	together := -1
	var reports []string
	for i, c := range checks {
		sharesReport := slices.ContainsFunc(reports, func(other string) bool { return mayOverlap(c.Report, other) })
		if !c.Parallel || c.Samples > 0 || sharesReport {
			all = append(all, []int{i})
			continue
		}
		reports = append(reports, c.Report)
		if together < 0 {
			together = len(all)
			all = append(all, nil)
		}
		all[together] = append(all[together], i)
	}
	return all
}

// mayOverlap reports whether two report settings can name the same file.
func mayOverlap(a, b string) bool {
	if a == "" || b == "" || a == spec.ReportGoTest || b == spec.ReportGoTest {
		return false
	}
	fixedStart := func(report string) string {
		report = path.Join("/", report)
		return report[:strings.IndexAny(report+"*", "*?[")]
	}
	return strings.HasPrefix(fixedStart(a), fixedStart(b)) || strings.HasPrefix(fixedStart(b), fixedStart(a))
}

// check runs one check, and again if that may show it to be flaky. A flaky
// check has not passed: the result is that of its first run. One whose
// address was in use is left to the caller, who can wait until it is free, and
// so is one that ran only a part of its tests.
func (r Runner) check(ctx context.Context, c Check) (loop.CheckResult, error) {
	if c.Samples > 0 {
		return r.sample(ctx, c)
	}
	result, err := r.once(ctx, c, 1)
	if err != nil || result.Passed || result.AddressInUse || result.Partial() || !loop.RerunAtOnce(result.Took, c.PassedBefore) {
		return result, err
	}
	again, err := r.once(ctx, c, 2)
	result.Reran = true
	result.Flaky = again.Passed
	return result, err
}

// sample measures c.Samples times. One failure fails it, with no values.
func (r Runner) sample(ctx context.Context, c Check) (total loop.CheckResult, err error) {
	for attempt := range c.Samples {
		result, err := r.once(ctx, c, attempt+1)
		if err != nil || !result.Passed {
			return result, err
		}
		result.Took += total.Took
		result.Values = append(total.Values, result.Values...)
		total = result
	}
	return total, nil
}
