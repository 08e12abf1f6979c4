package pool_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// BenchmarkSteps runs loops whose agents and checks do next to nothing, so that
// the time is all Rondo's and Temporal's. A part's processor time includes its
// start and the programs that it ran.
func BenchmarkSteps(b *testing.B) {
	for _, c := range []struct {
		name, pool                 string
		workers, loops, iterations int
	}{
		{"local", loop.LocalPool, 0, 1, 25},
		{"remote", loop.DefaultPool, 1, 1, 25},
		{"crowd", loop.DefaultPool, 3, 9, 10},
	} {
		b.Run(c.name, func(b *testing.B) {
			f := startCluster(b, "")
			var workers []*process
			for i := range c.workers {
				workers = append(workers, f.worker(fmt.Sprint("w", i), "--slots", "4"))
			}
			for i := range c.loops {
				f.until(fmt.Sprint("loop", i), `hold start; echo $RONDO_ITERATION > answer; echo done`, "--pool", c.pool,
					"--check", fmt.Sprint("cat answer; grep -qx ", c.iterations, " answer"), "--max-iterations", "100", "--max-stalls", "100")
			}
			f.release("start")
			began, steps := time.Now(), 0.0
			for i := range c.loops {
				f.Rondo(0, "wait", fmt.Sprint("loop", i))
			}
			took := time.Since(began)
			for i := range c.loops {
				steps += float64(len(f.steps(fmt.Sprint("loop", i))))
			}
			each := func(d time.Duration) float64 { return d.Seconds() * 1000 / steps }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(each(took), "ms/step")
			b.ReportMetric(steps/took.Seconds(), "steps/s")
			b.ReportMetric(each(spent(workers...)), "workers-cpu-ms/step")
			b.ReportMetric(each(spent(f.server)), "server-cpu-ms/step")
			b.ReportMetric(each(f.temporal.Spent()), "temporal-cpu-ms/step")
		})
	}
}

// spent stops processes, and returns the processor time that they took.
func spent(processes ...*process) (total time.Duration) {
	for _, p := range processes {
		p.signal(syscall.SIGTERM)
		_ = p.Wait()
		total += p.ProcessState.UserTime() + p.ProcessState.SystemTime()
	}
	return total
}
