package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// extraRounds counts how often a check runs in a loop that meets its goal in
// the fifth iteration, where a shell loop would run it five times.
func extraRounds(l *lab) {
	const iterations = 5
	w := l.generated(200)
	agent := "cmd:echo $RONDO_ITERATION > " + edited
	for _, c := range []struct {
		name string
		took time.Duration
	}{{"an instant check", 0}, {"a 1.2 s check", slowCheckTime}} {
		counted := w.script("check.sh", fmt.Sprintf("echo >> %s; sleep %g; grep -q %d %s", w.out("checks"), c.took.Seconds(), iterations, edited))
		w.until(loop.ExitMet, iterations, agent, counted)
		runs := len(must(os.ReadFile(w.out("checks"))))
		check(os.Remove(w.out("checks")))
		row(fmt.Sprintf("Runs of %s in a loop of %d iterations", c.name, iterations),
			strconv.Itoa(runs), strconv.Itoa(iterations), fmt.Sprintf("%.2f x", float64(runs)/iterations), "", "")
	}
}

// confirmation times the end of a loop whose first iteration meets the goal.
func (w *world) confirmation() time.Duration {
	w.sh("echo 0 > " + edited + "; git commit -qam 'Fail again'")
	w.until(loop.ExitMet, 1, "cmd:"+w.instantAgent(), "grep -qvx 0 "+edited)
	return time.Since(w.takeTurns(1).last)
}

// bytesPerToken errs on the side of too many tokens: English has about four.
const bytesPerToken = 3

// promptSize reads the prompts of a loop whose goal and failure are a line each.
func promptSize(l *lab) {
	const iterations = 200
	w := l.generated(200)
	w.until(loop.ExitHalted, iterations, "cmd:cat > "+w.out("prompt-$RONDO_ITERATION")+"; echo $RONDO_ITERATION > "+edited, instantCheck)
	read := func(n int) string { return string(must(os.ReadFile(w.out("prompt-" + strconv.Itoa(n))))) }
	second, last := read(2), read(iterations)
	same := 0
	for same < len(second) && strings.HasPrefix(last, second[:same+1]) {
		same++
	}
	tokens := func(n int64) string { return fmt.Sprintf("%d tokens", n) }
	state("A build's prompt in iteration 2, at 3 bytes a token", int64(len(second)/bytesPerToken), 1000, tokens)
	state("The same in iteration 200", int64(len(last)/bytesPerToken), 1000, tokens)
	state("The start that those two share", int64(same/bytesPerToken), noTarget, tokens)
}
