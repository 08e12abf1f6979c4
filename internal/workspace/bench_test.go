package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// laps times the parts of a benchmark, and reports the median of each, so that
// Rondo and its baseline are compared in one interleaved run.
type laps map[string][]time.Duration

func (l laps) time(name string, part func()) {
	start := time.Now()
	part()
	l[name] = append(l[name], time.Since(start))
}

func (l laps) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for name, times := range l {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, name+"-ms")
	}
}

func eachSize(b *testing.B, run func(*testing.B, *rig, laps)) {
	for _, size := range []int{200, 5_000, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			content := many(size)
			content["tests/t"] = "hidden\n"
			r := newRig(b, content)
			r.project.Git("gc", "-q")
			for name, hidden := range map[string][]string{"nothing hidden": nil, "hidden": {"tests/"}} {
				b.Run(name, func(b *testing.B) {
					l := laps{}
					run(b, rigOn(b, r.project, hidden...), l)
					l.report(b)
				})
			}
		})
	}
}

// BenchmarkTurnaround is what lies between two builds that each edit one file.
func BenchmarkTurnaround(b *testing.B) {
	eachSize(b, func(b *testing.B, r *rig, l laps) {
		r.iterate("echo warm >warm")
		for i := 0; b.Loop(); i++ {
			for _, dir := range []string{r.ws.Dir(), r.project.Dir} {
				must(b, os.WriteFile(filepath.Join(dir, "pkg0/file0.txt"), fmt.Append(nil, dir, i), 0o644))
			}
			l.time("rondo", func() {
				l.time("snapshot", func() { r.snapshot() })
				l.time("tree", r.checkout)
				l.time("sync", func() { r.sync() })
			})
			l.time("shell", func() { sh(b, r.project.Dir, "git add -A; git -c gc.auto=0 commit -qm next") })
		}
	})
}

// BenchmarkStart is a workspace made from nothing, and one opened again warm.
func BenchmarkStart(b *testing.B) {
	eachSize(b, func(b *testing.B, r *rig, l laps) {
		for b.Loop() {
			must(b, Remove(r.ws.Dir()))
			l.time("first", func() { r.sync() })
			r.snapshot()
			r.close()
			l.time("warm", func() { r.open(); r.sync() })
			dir := filepath.Join(r.home, "worktree")
			l.time("worktree", func() { r.project.Git("worktree", "add", "-q", "--detach", dir) })
			r.project.Git("worktree", "remove", dir)
		}
	})
}
