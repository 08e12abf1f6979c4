package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// instantAgent returns a line that changes one file, and notes when it began
// and ended. It starts no process but its shell.
func (w *world) instantAgent() string { return w.agentThat("echo $began > " + edited) }

// busyAgent does more of what a real one does: it adds a file and a test, edits
// those of its earlier turns, and uses git.
func (w *world) busyAgent() string {
	return w.agentThat(`mkdir -p made; touch made/$began.txt made/${began}_test.go
for file in $(ls -r made/*.txt | head -5); do echo $began >> $file; done
git status -s; git diff --stat`)
}

func (w *world) agentThat(does string) string {
	return w.script("agent.sh", fmt.Sprintf("began=$EPOCHREALTIME\n%s\necho $began $EPOCHREALTIME >> %s", does, w.out("turns")))
}

// turns is what the instant agent noted.
type turns struct {
	// first is when the first turn began, and last when the last one ended.
	first, last time.Time
	// gaps holds the times from one turn's end to the next one's start.
	gaps samples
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
	t.first, t.last = time.Unix(0, 0).Add(sinceEpoch(0)), time.Unix(0, 0).Add(sinceEpoch(len(stamps)-1))
	return t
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

// worktreeAdd times the plain way to get a second checkout.
func (w *world) worktreeAdd() time.Duration {
	w.loops++
	return timed(func() { w.sh(fmt.Sprintf("git worktree add -q --detach ../worktree-%d", w.loops)) })
}

// race is the instant agent's loops on one project, Rondo's and the shell's in turn.
type race struct {
	ours, shell samples
	// start runs from the command to the first agent.
	start, worktree samples
}

func (r *race) pass(w *world, agent string) {
	const iterations = 50
	// Each part begins with nothing left to write, so that none pays for the files of the one before.
	syscall.Sync()
	w.shellLoop(iterations, agent, instantCheck)
	r.shell = append(r.shell, w.takeTurns(iterations).gaps...)

	syscall.Sync()
	r.worktree = append(r.worktree, w.worktreeAdd())
	// Rondo would look for hidden files in it. The files stay, since a file
	// system is slow to make files just after it has removed many.
	w.sh("rm -r .git/worktrees")

	syscall.Sync()
	began := time.Now()
	w.until(loop.ExitHalted, iterations, "cmd:"+agent, instantCheck)
	t := w.takeTurns(iterations)
	r.ours, r.start = append(r.ours, t.gaps...), append(r.start, t.first.Sub(began))
}

func (l *lab) race(w *world, agent string) (r race) {
	for range l.passes {
		r.pass(w, agent)
	}
	return r
}

func smallProject(l *lab) {
	w := l.generated(200)
	r := l.race(w, w.instantAgent())
	compare("Turnaround, instant agent, 200 files", r.ours.median(), r.shell.median(), noTarget)
	r = l.race(w, w.busyAgent())
	compare("Turnaround, busy agent, 200 files", r.ours.median(), r.shell.median(), noTarget)
}

func largeProjects(l *lab) {
	middling, large := l.generated(5_000), l.generated(50_000)
	var m, r race
	for range l.passes {
		m.pass(middling, middling.instantAgent())
		r.pass(large, large.instantAgent())
	}
	compare("Turnaround, instant agent, 5,000 files", m.ours.median(), m.shell.median(), noTarget)
	compare("Turnaround, instant agent, 50,000 files", r.ours.median(), r.shell.median(), 1)
	compare("A goal loop's first start, 50,000 files, against `git worktree add`", r.start.median(), r.worktree.median(), noTarget)
	compare("A scheduled run's start, warm, 50,000 files, against the same", large.warmStarts(9).median(), r.worktree.median(), noTarget)
	compare("From the last agent to review, with a clean checkout, against the same", large.confirmation(), r.worktree.median(), noTarget)
}

// goSource tries a real tree: deep, with large files, and many that look like tests.
func goSource(l *lab) {
	w := l.goroot()
	r := l.race(w, w.instantAgent())
	compare("Turnaround, instant agent, Go's `src`", r.ours.median(), r.shell.median(), noTarget)
	compare("A goal loop's first start, Go's `src`, against `git worktree add`", r.start.median(), r.worktree.median(), noTarget)
	r = l.race(w, w.busyAgent())
	compare("Turnaround, busy agent, Go's `src`", r.ours.median(), r.shell.median(), noTarget)
}
