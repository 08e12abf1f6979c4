package pool_test

import (
	"testing"

	"github.com/rondo/rondo/internal/loop"
)

func TestAListsTasksRunOnSeveralWorkers(t *testing.T) {
	t.Parallel()
	f := startCluster(t, "")
	f.Write("project/tasks.md", "- [ ] T1 [P] left\n- [ ] T2 [P] right\n- [ ] T3 answer\n")
	f.Sh("git add tasks.md && git commit -qm Plan")
	// Neither of the first two builds ends before the other has begun, and a worker takes one step at a time.
	f.until("list", `if test $RONDO_ROLE = judge; then
			exec rondo tool submit_verdict '{"verdicts": [{"check": '$RONDO_CHECKS', "pass": true, "reason": "it is"}]}'
		fi
		touch "$OUT/$RONDO_TASK"; hold left; hold right
		if test $RONDO_TASK = answer; then test -f left -a -f right && echo 42 > answer; else echo $MACHINE > $RONDO_TASK; fi
		echo built`, append(checked, "--tasks", "tasks.md", "--jobs", "2")...)
	f.awaitReason("list", loop.ReasonNoWorker)
	f.worker("one", "--slots", "1")
	f.worker("two", "--slots", "1")

	f.Rondo(0, "wait", "list")
	f.Rondo(0, "approve", "list")
	f.equal("the workers of the first two tasks", f.Sh("sort left right"), "one\ntwo")
	f.equal("the commits", f.Sh("git log -3 --reverse --format= --name-only | xargs"), "left tasks.md right tasks.md answer tasks.md")
	f.equal("the ticks", f.Sh(`grep -c '\[x\]' tasks.md`), "3")
}
