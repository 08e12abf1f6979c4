package crash

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/spec"
)

// The first two tasks run side by side, and the third needs both.
var taskNames = []string{"first", "second", "third"}

const plan = "- [ ] T1 [P] first\n- [ ] T2 [P] second\n- [ ] T3 third\n"

// The judge of a task wants two files, and the builder makes one at a time. So work that lands after one build never passed.
const taskAgent = `
if [ "$RONDO_ROLE" = judge ]; then
	pass=$(test "$(ls "$LOOP/$RONDO_TASK" | wc -l)" -ge 2 && echo true || echo false)
	exec rondo tool submit_verdict '{"verdicts": [{"check": '$RONDO_CHECKS', "pass": '$pass', "reason": "Counted"}]}'
fi
setsid sleep 600 >/dev/null 2>&1 &
name=$(date +%s%N)
mkdir -p "$LOOP/$RONDO_TASK" && echo "$name" > "$LOOP/$RONDO_TASK/$name" && touch "$OUT/$LOOP.$name"
`

func (l *lifecycle) planFile() string { return l.name() + ".md" }

func (l *lifecycle) commitPlan() {
	l.Write("agent.sh", taskAgent)
	l.Write("project/"+l.planFile(), plan)
	l.Sh(fmt.Sprintf("git add %[1]s && git commit -qm Plan %[1]s", l.planFile()))
}

func (l *lifecycle) makeList(s *spec.Spec) {
	s.Tasks = l.planFile()
	s.Jobs = new(2)
	s.Check = []spec.Command{{Run: "test -f mine"}}
}

// checkTasks holds the list as the server shows it against the commits.
func (l *lifecycle) checkTasks() {
	if len(l.view.Tasks) != len(taskNames) {
		l.T.Fatalf("the list has lost or gained a task: %+v", l.view.Tasks)
	}
	for i, t := range l.view.Tasks {
		if t.State == loop.TaskDone {
			l.checkTaskPassed(t.Commit, taskNames[i])
		}
	}
}

func (l *lifecycle) checkTaskPassed(commit, task string) {
	if files := strings.Fields(l.Sh(fmt.Sprintf("git ls-tree --name-only %s %s/%s/", commit, l.name(), task))); len(files) < 2 {
		l.T.Fatalf("the task %s counts as done in %s with only %v", task, commit, files)
	}
}

// checkListLanded wants one commit for each task, with that task's work and its tick.
func (l *lifecycle) checkListLanded(tip string) {
	commits := strings.Fields(l.Sh("git rev-list --reverse " + l.before + ".." + tip))
	if len(commits) != len(taskNames) {
		l.T.Fatalf("%d commits landed by %s:\n%s", len(commits), l.way, l.Sh("git log --oneline "+tip))
	}
	want := plan
	for n, commit := range commits {
		i := slices.IndexFunc(l.view.Tasks, func(t loop.TaskView) bool { return t.Commit == commit })
		// A kill can let the second task finish before the first, but the third is always last.
		if i < 0 || i == 2 && n != 2 {
			l.T.Fatalf("%s is no task's commit, or is out of order: %+v", commit, l.view.Tasks)
		}
		own := l.name() + "/" + taskNames[i] + "/"
		foreign := func(path string) bool { return path != l.planFile() && !strings.HasPrefix(path, own) }
		if changed := strings.Fields(l.Sh("git diff-tree -r --name-only --no-commit-id " + commit)); slices.ContainsFunc(changed, foreign) {
			l.T.Fatalf("the commit of the task %s changes %v", taskNames[i], changed)
		}
		want = strings.Replace(want, "[ ] "+l.view.Tasks[i].ID, "[x] "+l.view.Tasks[i].ID, 1)
		if got := l.Sh("git show "+commit+":"+l.planFile()) + "\n"; got != want {
			l.T.Fatalf("after the task %s, the list is:\n%s", taskNames[i], got)
		}
	}
	if lost := l.missing(l.Sh("git grep -h . " + tip)); len(lost) > 0 {
		l.T.Fatalf("files that the agent wrote did not land: %v", lost)
	}
}
