package main

import (
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/rondo/rondo/internal/agent/agenttest"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/proc"
)

// headless is how a shell loop calls each agent, with the prompt on stdin.
var headless = map[string]string{
	"claude": "claude -p --allowedTools Bash",
	"codex":  "codex exec --dangerously-bypass-approvals-and-sandbox",
}

// realAgent times a real agent from the model's last reply in one iteration to
// the first request of the next, less the check.
func (l *lab) realAgent(name string) {
	const iterations, checkTime = 6, 1200 * time.Millisecond
	bin, err := agenttest.Find()
	if err != nil {
		log.Printf("%s is left out: %v", name, err)
		return
	}
	model := agenttest.Start()
	l.cleanUps = append(l.cleanUps, func() error { model.Close(); return nil })
	model.Script(goal, agenttest.Shell("date +%N > "+edited), agenttest.Say("Done."))
	w := l.filled(200)
	w.Env = slices.Concat(w.Env, must(model.Env(bin, proc.Getenv(w.Env, "HOME"))), []string{"PATH=" + bin + ":" + proc.Getenv(w.Env, "PATH")})

	turnaround := func(run func()) time.Duration {
		var gaps []time.Duration
		before := len(model.Requests())
		run()
		requests := model.Requests()[before:]
		for i, r := range requests {
			if i > 0 && r.Step == 0 {
				gaps = append(gaps, r.At.Sub(requests[i-1].At)-checkTime)
			}
		}
		if len(gaps) != iterations-1 {
			failf("the model was asked for %d turns, not %d", len(gaps)+1, iterations)
		}
		return median(gaps)
	}
	r := row{measure: fmt.Sprintf("Turnaround, `%s`, less a %g s check", name, checkTime.Seconds()), target: 0.75}
	for range l.passes {
		r.times = append(r.times, pair{
			baseline: turnaround(func() { w.shellLoop(iterations, headless[name], slowCheck(checkTime)) }),
			ours:     turnaround(func() { w.until(loop.ExitHalted, iterations, name, slowCheck(checkTime)) }),
		})
	}
	l.print(r)
}
