package crash

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/spec"
)

// The agent marks each file in $OUT once it has written it, and leaves a child
// in a session of its own.
const agent = `
setsid sleep 600 >/dev/null 2>&1 &
mkdir -p "$LOOP" || exit
for i in 1 2; do
	name=$(date +%s%N)
	echo "$name" > "$LOOP/$name" && touch "$OUT/$LOOP.$name"
	sleep 0.02
done
git add -A && git commit -qm mine
`

// stage is what the person has asked of the server.
type stage string

const (
	working  stage = "goal"
	running  stage = "run"
	landing  stage = "landing"
	deleting stage = "deletion"
)

// lifecycle takes one loop after another from its making to its removal, and
// remembers all that the server has acknowledged.
type lifecycle struct {
	*machine
	random *rand.Rand
	// lists makes each loop a task list.
	lists bool

	number int
	way    loop.Way
	// view is the loop as verify last saw it; it has no ID if there was none.
	view                    loop.View
	made, removing, removed bool
	note                    string
	runs                    int
	// before is the commit that the loop's work is to land on.
	before string
}

func newLifecycle(t *testing.T, seed uint64, lists bool) *lifecycle {
	d := rondotest.New(t, map[string]string{"mine": "committed\n", "tests/enough.sh": `test "$(ls "$1" | wc -l)" -ge 4`})
	d.Sh("git init -q --bare ../remote.git && git remote add origin ../remote.git && git push -qu origin main && echo uncommitted > mine")
	d.Write("project/.git/hooks/pre-commit", "#!/bin/sh\nsleep 0.02\n")
	d.Write("agent.sh", agent)
	l := &lifecycle{machine: newMachine(d), random: rand.New(rand.NewPCG(seed, 0)), lists: lists}
	l.begin()
	l.start()
	return l
}

func (l *lifecycle) begin() {
	ways := []loop.Way{loop.ByMerge, loop.ByMerge, loop.ByPush, loop.ByBranch}
	*l = lifecycle{machine: l.machine, random: l.random, lists: l.lists, number: l.number + 1, way: ways[l.random.IntN(len(ways))]}
	l.Sh("git pull -q --ff-only")
	if l.lists {
		l.commitPlan()
	}
	l.before = l.Sh("git push -q && git rev-parse HEAD")
}

func (l *lifecycle) scheduled() bool { return l.number%3 == 2 && !l.lists }

func (l *lifecycle) name() string { return fmt.Sprintf("loop%d", l.number) }

func (l *lifecycle) target() api.Target {
	return api.Target{Ref: ops.Ref{Dir: l.Project, Name: l.name()}, Env: l.Env}
}

func (l *lifecycle) out() string { return filepath.Join(l.Root, "out") }

// next returns what the person would do now. It reports whether the server
// answered, and then waits for the loop to rest.
func (l *lifecycle) next() (stage, func() error) {
	ctx, client, target := l.T.Context(), l.client, l.target()
	andRest := func(err error) error {
		if err == nil {
			_, err = l.rest()
		}
		return err
	}
	switch {
	case l.view.ID == "":
		return map[bool]stage{true: running, false: working}[l.scheduled()], func() error {
			_, err := api.Create.Call(ctx, client, ops.Creation{Dir: l.Project, Spec: l.spec(), Env: target.Env})
			l.made = err == nil
			return andRest(err)
		}
	case l.view.State == loop.Done, l.scheduled() && l.view.Iteration >= 4:
		l.removing = true
		return deleting, func() error {
			_, err := api.Remove.Call(ctx, client, api.Removal{Ref: target.Ref})
			l.removed = err == nil
			return err
		}
	case l.scheduled():
		return running, func() error {
			_, err := api.Run.Call(ctx, client, target)
			if err == nil {
				l.runs++
			}
			return andRest(err)
		}
	case l.view.State == loop.Review:
		return landing, func() error {
			_, err := api.Approve.Call(ctx, client, api.Approval{Target: target, Land: l.way})
			return andRest(err)
		}
	}
	now, note := working, fmt.Sprint("note ", l.random.Int())
	if !slices.ContainsFunc(l.view.Checks, func(c loop.CheckView) bool { return c.Status != loop.Passed }) {
		now, note = landing, ""
	}
	return now, func() error {
		_, err := api.Resume.Call(ctx, client, api.Resumption{Target: target, Note: note})
		if err == nil && note != "" {
			l.note = note
		}
		return andRest(err)
	}
}

func (l *lifecycle) spec() spec.Spec {
	s := spec.Defaults(spec.KindGoal)
	s.Check, s.MaxIterations = []spec.Command{{Run: "sh tests/enough.sh " + l.name()}}, 1000
	if l.scheduled() {
		s = spec.Defaults(spec.KindScheduled)
		s.Schedule, s.TZ = "manual", "UTC"
	}
	s.Text, s.Permission, s.Writable = l.name(), spec.Edits, []string{l.out()}
	s.Agent = fmt.Sprintf("cmd:LOOP=%s OUT=%s sh %s/agent.sh", l.name(), l.out(), l.Root)
	if l.lists {
		l.makeList(&s)
	}
	if l.random.IntN(2) == 0 && !l.scheduled() {
		s.Hide = []string{"!tests/enough.sh"} // A workspace with the full history is made another way.
	}
	return s
}

func (l *lifecycle) rest() (loop.View, error) {
	w := ops.Watch{Ref: l.target().Ref, After: 1 << 62}
	for {
		p, err := api.Watch.Call(l.T.Context(), l.client, w)
		w.Mark = p.Mark
		if err != nil || !p.View.Busy {
			return p.View, err
		}
	}
}

// verify checks that the server still has all that it, or an earlier one, has acknowledged.
func (l *lifecycle) verify() {
	var err error
	l.view, err = l.rest()
	if e, ok := errors.AsType[*fault.Error](err); ok && e.Fault == fault.KindNotFound {
		if l.made && !l.removing {
			l.T.Fatalf("%s was made, and is gone", l.name())
		}
		if l.removing {
			l.checkRemoved()
			l.begin()
		}
		return
	}
	l.must(err)
	if l.removed {
		l.T.Fatalf("%s was removed, and is back", l.name())
	}
	l.made = true
	d, err := api.Show.Call(l.T.Context(), l.client, l.target().Ref)
	l.must(err)
	if l.note != "" && !slices.ContainsFunc(d.Notes, func(n loop.Note) bool { return n.Text == l.note }) {
		l.T.Fatalf("%q is lost: %+v", l.note, d.Notes)
	}
	if l.view.Iteration < l.runs {
		l.T.Fatalf("%d runs were started, and %d are known", l.runs, l.view.Iteration)
	}
	if l.lists {
		l.checkTasks()
	}
	if l.view.State == loop.Done {
		l.checkLanded()
	}
}

// saved returns what the person would find in the loop's commits.
func (l *lifecycle) saved() string {
	commits := l.view.Branch
	if l.scheduled() {
		runs, err := api.Runs.Call(l.T.Context(), l.client, l.target().Ref)
		l.must(err)
		commits = "HEAD"
		for _, r := range runs {
			commits += " " + r.Commit
			if r.Status != loop.RunCompleted && r.Status != loop.RunInterrupted {
				l.T.Fatalf("a crash must only interrupt: %+v", r)
			}
		}
	}
	if l.lists {
		// A task's work is kept by a ref until the list takes it.
		commits = "HEAD $(git for-each-ref --format='%(refname)' refs/rondo refs/heads/" + l.view.Branch + ")"
	}
	return l.Sh("git grep -h . " + commits)
}

// missing lists the files that the agent wrote and that a listing lacks.
func (l *lifecycle) missing(listing string) (lost []string) {
	marks, err := filepath.Glob(filepath.Join(l.out(), l.name()+".*"))
	l.must(err)
	for _, mark := range marks {
		if name := filepath.Ext(mark)[1:]; !strings.Contains(listing, name) {
			lost = append(lost, name)
		}
	}
	return lost
}

func (l *lifecycle) checkLanded() {
	tip := map[loop.Way]string{
		loop.ByMerge: "main", loop.ByPush: l.Sh("git -C ../remote.git rev-parse main"), loop.ByBranch: l.view.Branch,
	}[l.way]
	if l.lists {
		l.checkListLanded(tip)
		return
	}
	want := l.before + "\n" + l.Sh("git rev-parse "+l.view.Commit+"^{tree}")
	if got := l.Sh("git rev-parse " + tip + "^ " + tip + "^{tree}"); got != want {
		l.T.Fatalf("the checked tree did not land just once by %s:\n%s", l.way, l.Sh("git log --oneline "+tip))
	}
}

// checkRemoved waits, since a new server tidies up in the background.
func (l *lifecycle) checkRemoved() {
	leftovers := `git for-each-ref refs/rondo; find $RONDO_HOME/{trees,logs,tmp} -mindepth 1 -maxdepth 1 2>/dev/null; ` +
		`ls -d .git/rondo-* $TMPDIR/rondo-landing-* 2>/dev/null; git branch --list 'rondo/*-task-*'; `
	if l.way != loop.ByBranch || l.scheduled() {
		leftovers += "git branch --list rondo/" + l.name()
	} else {
		leftovers += "git rev-parse --verify -q rondo/" + l.name() + " >/dev/null"
	}
	if !rondotest.Eventually(func() bool { return l.Sh(leftovers) == "" }) {
		l.T.Fatalf("%s has left behind:\n%s", l.name(), l.Sh(leftovers))
	}
	marks, _ := filepath.Glob(filepath.Join(l.out(), "*"))
	for _, mark := range marks {
		l.must(os.Remove(mark))
	}
}

// finish shows that the current loop can still be taken all the way.
func (l *lifecycle) finish() {
	for number, tries := l.number, 0; l.number == number; tries++ {
		if _, act := l.next(); tries > 10 {
			l.T.Fatalf("the loop does not move on: %+v", l.view)
		} else {
			l.must(act())
		}
		l.verify()
	}
	l.checkRepository()
}
