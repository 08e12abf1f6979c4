package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// taskList times independent tasks, each a change with a test, beside a shell loop that takes them one by one.
// Rondo runs the checks more often, so it can only win by the time that the agent spends thinking.
func (l *lab) taskList(p project, tasks int, thinks time.Duration) {
	r := row{measure: fmt.Sprintf("A list of %d independent tasks of %g s each, with `--jobs 4`", tasks, thinks.Seconds()), target: 0.5}
	for range l.passes {
		w := l.world()
		commits := w.generate(p, tasks)
		var plan strings.Builder
		for i, commit := range commits {
			title := fmt.Sprint("part", i)
			fmt.Fprintf(&plan, "- [ ] T%03d [P] %s\n", i+1, title)
			w.patch(commit, title)
		}
		tests := w.rewindTo(commits[0] + "~")
		check(os.WriteFile(filepath.Join(w.Project, "tasks.md"), []byte(plan.String()), 0o644))
		w.sh("git add tasks.md; git commit -qm Plan")
		agent := w.applyingAgent(w.Root+"/$RONDO_TASK.patch", tests, thinks)

		var times pair
		times.ours = l.carryOut(w, w.newLoop(map[string]string{"tasks": "tasks.md", "name": "list", "jobs": "4", "agent": "cmd:" + agent}))
		times.baseline = timed(func() {
			w.sh(fmt.Sprintf(`for task in $(grep -o 'part.*' tasks.md); do RONDO_TASK=$task %s; %s; git commit -qam $task; done`, agent, tests))
		})
		w.git("diff", "--stat", "--exit-code", "HEAD", "rondo/list", "--", ":!tasks.md")
		r.times = append(r.times, times)
	}
	l.print(r)
}
