package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const tableHead = "| What is timed | Without Rondo | With Rondo | Ratio | First loop | Target |\n|---|--:|--:|--:|--:|--:|"

// noTarget marks a row that is only there to be known.
const noTarget = 0

// row is one line of the table.
type row struct {
	measure string
	times   pairs
	// first holds the times of a project's first loop, where those are told apart.
	first pairs
	// target is the highest ratio.
	target float64
}

// add takes the times of a project's loop number n, counted from 0.
func (r *row) add(n int, p pair) {
	if n == 0 {
		r.first = append(r.first, p)
	} else {
		r.times = append(r.times, p)
	}
}

func (l *lab) print(r row) {
	if len(r.times) == 0 {
		r.times = r.first
	}
	if len(r.times) == 0 {
		failf("nothing was measured")
	}
	highest := r.times.ratio()
	var first, target string
	if len(r.first) > 0 {
		first = fmt.Sprintf("%.2f x", r.first.ratio())
		highest = max(highest, r.first.ratio())
	}
	if r.target != noTarget {
		target = fmt.Sprintf("%g x, met", r.target)
		if highest > r.target {
			target = fmt.Sprintf("%g x, missed", r.target)
		}
	}
	typical := r.times.median()
	fmt.Fprintf(l.table, "| %s | %s | %s | %.2f x | %s | %s |\n",
		r.measure, span(typical.baseline), span(typical.ours), typical.ratio(), first, target)
}

// pair is the time of one job with Rondo, and without it.
type pair struct{ ours, baseline time.Duration }

func (p pair) ratio() float64 { return float64(p.ours) / float64(p.baseline) }

type pairs []pair

// median picks by ratio, so that the times in a row belong together. Of two in the middle it takes the worse.
func (p pairs) median() pair {
	return slices.SortedFunc(slices.Values(p), func(a, b pair) int { return cmp.Compare(a.ratio(), b.ratio()) })[len(p)/2]
}

func (p pairs) ratio() float64 { return p.median().ratio() }

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func span(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// thousands writes a count as the table's text does.
func thousands(n int) string { return message.NewPrinter(language.English).Sprint(n) }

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
