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

const (
	slowCheckTime = 1200 * time.Millisecond
	// longCheckTime outlasts the start of the slowest agent.
	longCheckTime = 4 * time.Second
	// enough is the time after which no further pass begins.
	enough = 20 * time.Second
)

// headless is how a shell loop calls each agent, with the prompt on stdin.
var headless = map[string]string{
	"claude":   "claude -p --allowedTools Bash",
	"codex":    "codex exec --dangerously-bypass-approvals-and-sandbox",
	"opencode": "opencode run",
	"gemini":   "GEMINI_CLI_TRUST_WORKSPACE=true gemini --yolo",
}

// realAgent measures an agent that starts within the check's time.
func realAgent(name string, target float64) func(*lab) {
	return func(l *lab) { l.raceAgent(name, slowCheckTime, target) }
}

// slowAgent measures one that does not, and so also with a check that it does.
func slowAgent(name string, target float64) func(*lab) {
	return func(l *lab) {
		l.raceAgent(name, slowCheckTime, target)
		l.raceAgent(name, longCheckTime, noTarget)
	}
}

// raceAgent times a real agent from the model's last reply in one iteration to
// the first request of the next, less the check.
func (l *lab) raceAgent(name string, checkTime time.Duration, target float64) {
	bin, err := agenttest.Find()
	if err != nil {
		log.Printf("%s is left out: %v", name, err)
		return
	}
	model := agenttest.Start()
	l.cleanUps = append(l.cleanUps, func() error { model.Close(); return nil })
	model.Script(goal, agenttest.Shell("date +%N > "+edited), agenttest.Say("Done."))
	w := l.generated(200)
	w.Env = slices.Concat(w.Env, must(model.Env(bin, proc.Getenv(w.Env, "HOME"))), []string{"PATH=" + bin + ":" + proc.Getenv(w.Env, "PATH")})

	const iterations = 4
	deadTimes := func(run func()) (gaps samples) {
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
		return gaps
	}
	var ours, shell samples
	for pass, began := 0, time.Now(); pass < l.passes && time.Since(began) < enough; pass++ {
		shell = append(shell, deadTimes(func() { w.shellLoop(iterations, headless[name], slowCheck(checkTime)) })...)
		ours = append(ours, deadTimes(func() { w.until(loop.ExitHalted, iterations, name, slowCheck(checkTime)) })...)
	}
	compare(fmt.Sprintf("Turnaround, `%s`, less a %g s check", name, checkTime.Seconds()), ours.median(), shell.median(), target)
}
