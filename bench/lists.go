package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// listJobs times independent tasks side by side, and one at a time.
func listJobs(l *lab) {
	const tasks, takes = 8, 3 * time.Second
	var together, apart samples
	for range l.passes {
		together = append(together, l.generated(200).list(tasks, 4, takes))
		apart = append(apart, l.generated(200).list(tasks, 1, takes))
	}
	compare("8 tasks of 3 s with `--jobs 4`, against one at a time", together.median(), apart.median(), 0.5)
}

// listLength shows whether a task costs more in a long list. The target leaves room for noise.
func listLength(l *lab) {
	each := func(tasks int) time.Duration { return l.generated(200).list(tasks, 1, 0) / time.Duration(tasks) }
	var long, short samples
	for range l.passes {
		long = append(long, each(200))
		short = append(short, each(20))
	}
	compare("Each task of a list of 200, against a list of 20", long.median(), short.median(), 1.2)
}

// list times a list of independent tasks from the command to its review. Each task is built, checked and judged.
func (w *world) list(tasks, jobs int, buildTakes time.Duration) time.Duration {
	var plan strings.Builder
	for i := 1; i <= tasks; i++ {
		fmt.Fprintf(&plan, "- [ ] T%03d [P] part-%d\n", i, i)
	}
	check(os.WriteFile(filepath.Join(w.Project, "tasks.md"), []byte(plan.String()), 0o644))
	w.sh("git add tasks.md; git commit -qm Plan")
	agent := w.script("agent.sh", fmt.Sprintf(`if [ $RONDO_ROLE = judge ]; then
	exec rondo tool submit_verdict '{"verdicts": [{"check": '$RONDO_CHECKS', "pass": true, "reason": "It is there"}]}'
fi
sleep %g; echo made > "src/$RONDO_TASK.txt"; echo Made`, buildTakes.Seconds()))
	took := timed(func() {
		w.rondo(0, "until", "--tasks", "tasks.md", "--name", "list", "--jobs", strconv.Itoa(jobs),
			"--check", "test -d src", "--agent", "cmd:"+agent)
	})
	w.sh(fmt.Sprintf("test $(git ls-tree --name-only rondo/list src/ | grep -c part-) = %d", tasks))
	return took
}
