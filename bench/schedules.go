package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
)

const scheduled = "upkeep"

func (w *world) schedule(when, agent string) {
	w.rondo(0, "schedule", when, "Tidy up", "--name", scheduled, "--agent", "cmd:"+agent, "--writable", w.out(""))
}

// warmStarts times runs from the command to the agent. Each follows a run that
// changed a file, and a new commit, so that the workspace has to move.
func (w *world) warmStarts(n int) (starts samples) {
	w.schedule("manual", w.instantAgent())
	for range n + 1 {
		w.sh("date +%N > news; git add news; git commit -qm news")
		syscall.Sync()
		began := time.Now()
		w.rondo(0, "run", scheduled)
		starts = append(starts, w.takeTurns(1).first.Sub(began))
	}
	return starts[1:]
}

const schedules = 10_000

// dueAt stores the schedules, gives the first few the times that due says and
// the rest a time tomorrow, and returns how late each of those few was claimed.
// Runs start for as many as there are slots; the others wait, and all have run when it returns.
func (l *lab) dueAt(few int, due func(i int) time.Duration) (w *world, late samples) {
	w = l.generated(200)
	w.schedule("every 1d", w.instantAgent())
	const lead = 8 * time.Second // for storing them, and the server's start
	start := time.Now().Add(lead)
	w.multiply(schedules-1, func(i int, l *loop.Loop) {
		if i < few {
			l.WakeAt = start.Add(due(i))
		}
	})
	w.rondo(0, "show", scheduled)
	if time.Now().After(start) {
		failf("the server was not ready within %v", lead)
	}
	time.Sleep(time.Until(start.Add(due(few-1) + 3*time.Second)))
	for i := range few {
		ref := ops.Ref{Name: copyID(i)}
		for d := call(w, api.Show, ref); d.Waits() || d.Busy; d = call(w, api.Show, ref) {
			time.Sleep(time.Second)
		}
		if runs := call(w, api.Runs, ref); len(runs) != 1 || !runs[0].Real() {
			failf("schedule %d was not run once: %+v", i, runs)
		}
		// Its first event is the start of the run, or of the wait for a slot.
		late = append(late, call(w, api.History, ref).Lines[0].At.Sub(start.Add(due(i))))
	}
	return w, late
}

func clock(l *lab) {
	// This is the pace of 10,000 schedules that are spread over ten minutes.
	w, late := l.dueAt(300, func(i int) time.Duration { return time.Duration(i) * 10 * time.Minute / schedules })
	state("Lateness of a claim, 99th percentile, 10,000 schedules with 17 due a second", late.percentile(99), 30*time.Millisecond, span)

	const idle = 30 * time.Second
	threads := w.serverFile("task/*/schedstat")
	before := cpuTime(threads)
	time.Sleep(idle)
	percent := func(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }
	state("The server's CPU while those are idle", float64(cpuTime(threads)-before)/float64(idle), 0.001, percent)
	state("A command that has to start that server", w.coldStart("show", scheduled), noTarget, span)

	_, late = l.dueAt(1000, func(int) time.Duration { return 0 })
	state("Lateness of a claim, 99th percentile, with 1,000 due at one instant", late.percentile(99), noTarget, span)
}

// cpuTime sums the scheduler's own count for some threads, which is finer than ticks.
func cpuTime(schedstats string) (total time.Duration) {
	for _, path := range must(filepath.Glob(schedstats)) {
		var ran time.Duration
		must(fmt.Sscan(string(must(os.ReadFile(path))), &ran))
		total += ran
	}
	return total
}

// yearOfRuns has a loop run 365 times, adding to its memory each time.
func yearOfRuns(l *lab) {
	const runs, sample = 365, 25
	w := l.generated(200)
	w.schedule("manual", "echo $RONDO_ITERATION > "+edited+"; echo \"- run $RONDO_ITERATION\" >> .rondo/MEMORY.md")
	var took samples
	for range runs {
		took = append(took, timed(func() { w.rondo(0, "run", scheduled) }))
	}
	compare("A whole run after a year of them, against the first "+strconv.Itoa(sample), took[runs-sample:].median(), took[:sample].median(),
		noTarget)
	w.timeCommands("after 365 runs", noTarget, []string{"runs", scheduled}, []string{"show", scheduled}, []string{"memory", "log", scheduled})
	page := w.pageOf(scheduled)
	w.timePages("after 365 runs", page, page+"/memory", page+"/runs/"+strconv.Itoa(runs))
}
