package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// turnaround times the gap between two turns of an instant agent.
func (l *lab) turnaround(files, iterations int) {
	w := l.filled(files)
	agent := w.instantAgent()
	r := row{measure: fmt.Sprintf("Turnaround, instant agent, %s files", thousands(files)), target: 1}
	for range l.passes {
		var p pair
		settled(func() { w.shellLoop(iterations, agent, instantCheck) })
		p.baseline = median(w.takeTurns(iterations).gaps)
		settled(func() { w.until(loop.ExitHalted, iterations, "cmd:"+agent, instantCheck) })
		p.ours = median(w.takeTurns(iterations).gaps)
		r.times = append(r.times, p)
	}
	l.print(r)
}

// wholeLoop times a loop that meets its goal in the third iteration, from the command to its landing.
func (l *lab) wholeLoop(files int) {
	const iterations = 3
	size := thousands(files) + " files"
	whole := row{measure: "Three iterations on " + size + ", against a shell loop in a new worktree"}
	checkout := row{measure: "The last checks on a clean checkout of " + size + ", against `git worktree add`", target: 2}
	approve := row{measure: "`rondo approve` on " + size + ", against `git merge --squash` and a commit"}
	for range l.passes {
		w := l.filled(files)
		agent := w.instantAgent()
		passes := fmt.Sprintf("test $(wc -l < %s) -gt %d", edited, iterations)

		worktree := settled(func() { w.git("worktree", "add", "-qb", "by-hand", "../worktree") })
		elsewhere := *w.World
		elsewhere.Project += "/../worktree"
		shell := timed(func() { (&world{World: &elsewhere}).shellLoop(iterations, agent, passes) })
		w.takeTurns(iterations)
		// The worktree's files stay, since a file system is slow to make files just after it has removed many.
		w.sh("rm -r .git/worktrees")
		merge := settled(func() { w.sh("git merge -q --squash by-hand; git commit -qm Merge") })
		w.git("reset", "-q", "--hard", "HEAD~")

		var name string
		until := settled(func() { name = w.until(loop.ExitMet, iterations, "cmd:"+agent, passes) })
		whole.times = append(whole.times, pair{until, worktree + shell})
		checkout.times = append(checkout.times, pair{time.Since(w.takeTurns(iterations).end), worktree})
		approve.times = append(approve.times, pair{settled(func() { w.rondo(0, "approve", name) }), merge})
		w.sh(passes)
	}
	l.print(whole)
	l.print(checkout)
	l.print(approve)
}

// settled times a part that begins with nothing left to write, so that it does not pay for the files of the part before.
func settled(do func()) time.Duration {
	syscall.Sync()
	return timed(do)
}

// shellLoop is the baseline: no sandbox, no seal, no record but the commit.
func (w *world) shellLoop(iterations int, agent, check string) {
	w.sh(fmt.Sprintf(`for ((i = 0; i < %d; i++)); do
		%s <<< %q
		git add -A
		git commit -qm iteration
		if %s; then break; fi
	done`, iterations, agent, goal, check))
}

// instantAgent returns a command that adds a line to one file, and notes when it began
// and ended. It starts no process but its shell.
func (w *world) instantAgent() string {
	return w.script("agent.sh", fmt.Sprintf(`began=$EPOCHREALTIME
echo $began >> %s
echo $began $EPOCHREALTIME >> %s`, edited, w.out("turns")))
}

// turns is what the instant agent noted.
type turns struct {
	// gaps holds the times from one turn's end to the next one's start.
	gaps []time.Duration
	// end is when the last turn ended.
	end time.Time
}

// takeTurns reads and clears the instant agent's notes, which must be of n turns.
func (w *world) takeTurns(n int) (t turns) {
	stamps := strings.Fields(string(must(os.ReadFile(w.out("turns")))))
	check(os.Remove(w.out("turns")))
	if len(stamps) != 2*n {
		failf("the agent ran %d times, not %d", len(stamps)/2, n)
	}
	sinceEpoch := func(i int) time.Duration { return must(time.ParseDuration(stamps[i] + "s")) }
	for i := 2; i < len(stamps); i += 2 {
		t.gaps = append(t.gaps, sinceEpoch(i)-sinceEpoch(i-1))
	}
	t.end = time.Unix(0, 0).Add(sinceEpoch(len(stamps) - 1))
	return t
}
