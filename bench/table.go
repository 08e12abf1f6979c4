package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

const tableHead = "| Measure | Rondo | Baseline | Ratio | Target | |\n|---|--:|--:|--:|--:|---|"

func row(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

// noTarget marks a row that is only there to be known.
const noTarget = 0

// compare prints a time beside a baseline's. The target is the highest ratio.
func compare(measure string, ours, baseline time.Duration, target float64) {
	ratio := float64(ours) / float64(baseline)
	aim, verdict := judge(ratio, target, func(r float64) string { return fmt.Sprintf("%g x", r) })
	row(measure, span(ours), span(baseline), fmt.Sprintf("%.2f x", ratio), aim, verdict)
}

// state prints a figure that has no baseline. The target is its highest value.
func state[T ~int64 | ~float64](measure string, value, target T, show func(T) string) {
	aim, verdict := judge(value, target, show)
	row(measure, show(value), "", "", aim, verdict)
}

func judge[T ~int64 | ~float64](value, target T, show func(T) string) (aim, verdict string) {
	switch {
	case target == noTarget:
		return "", ""
	case value <= target:
		return show(target), "met"
	}
	return show(target), "**missed**"
}

func span(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms >= 1000:
		return fmt.Sprintf("%.2f s", ms/1000)
	case ms >= 20:
		return fmt.Sprintf("%.0f ms", ms)
	default:
		return fmt.Sprintf("%.1f ms", ms)
	}
}

func mebibytes(bytes int64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }

type samples []time.Duration

func (s samples) percentile(p int) time.Duration {
	if len(s) == 0 {
		failf("nothing was measured")
	}
	return slices.Sorted(slices.Values(s))[min(len(s)*p/100, len(s)-1)]
}

func (s samples) median() time.Duration { return s.percentile(50) }

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

// machine describes where the table was measured, and how busy it was there.
func machine() string {
	read := func(path, pattern string) string {
		text, _ := os.ReadFile(path)
		if m := regexp.MustCompile(pattern).FindSubmatch(text); m != nil {
			return string(m[1])
		}
		return "unknown"
	}
	git, _ := exec.Command("git", "version").Output()
	return fmt.Sprintf("%d cores of %s, Linux %s, %s, %s. Load at the start: %s.", runtime.NumCPU(),
		read("/proc/cpuinfo", `model name\s*: (.*)`), read("/proc/sys/kernel/osrelease", `^([\d.]+)`),
		strings.TrimSpace(string(git)), runtime.Version(), read("/proc/loadavg", `^(\S+)`))
}
